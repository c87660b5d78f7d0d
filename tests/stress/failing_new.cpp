#include "stress/failing_new.hpp"

#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <string_view>

namespace residual::test {
namespace {

constexpr int kNoPlan = -1;

/// Allocations until the one that fails.
std::atomic<int> countdown = kNoPlan;

/// The file name of the library that holds some code. dladdr() would search its symbols too.
std::string_view library_at(void* code) {
  struct Search {
    ElfW(Addr) address;
    std::string_view path;
  } search = {reinterpret_cast<ElfW(Addr)>(code), ""};
  const auto visit = [](dl_phdr_info* library, std::size_t, void* data) {
    auto& [address, path] = *static_cast<Search*>(data);
    const auto holds = [offset = address - library->dlpi_addr](const ElfW(Phdr) & segment) {
      return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
    };
    if (std::none_of(library->dlpi_phdr, library->dlpi_phdr + library->dlpi_phnum, holds)) return 0;
    path = library->dlpi_name;
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.path.substr(search.path.rfind('/') + 1);
}

bool in_standard_library(void* code) {
  return library_at(code).rfind("libstdc++", 0) == 0;
}

bool is_for_product(void* caller) {
  if (in_standard_library(caller)) {
    void* stack[16];
    void** const end = stack + backtrace(stack, std::size(stack));
    void** const user = std::find_if_not(std::find(stack, end, caller), end, in_standard_library);
    if (user == end) return false;
    caller = *user;
  }
  return library_at(caller).find("residual") != std::string_view::npos;
}

void* allocate(std::size_t size, std::size_t alignment, void* caller) {
  int left = countdown;
  if (left != kNoPlan && is_for_product(caller)) {
    while (left != kNoPlan && !countdown.compare_exchange_weak(left, left - 1)) {
    }
    if (left == 0) throw std::bad_alloc();
  }
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
  return memory;
}

}  // namespace

void fail_allocation(int successes) {
  countdown = successes;
}

bool allocation_failed() {
  return countdown.exchange(kNoPlan) == kNoPlan;
}

}  // namespace residual::test

void* operator new(std::size_t size) {
  return residual::test::allocate(size, alignof(std::max_align_t), __builtin_return_address(0));
}

void* operator new(std::size_t size, std::align_val_t alignment) {
  return residual::test::allocate(size, std::size_t(alignment), __builtin_return_address(0));
}

// Its callers do without the memory, so it never fails. ASan's own would not match the delete
// below.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size);
}

void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
