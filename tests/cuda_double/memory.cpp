#include "cuda_double/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace cuda_double {

void misuse(const char* what) {
  std::fprintf(stderr, "CUDA double: %s\n", what);
  std::abort();
}

Allocation::Allocation(Kind kind, std::size_t bytes) : kind_(kind), size_(bytes) {
  const int file = memfd_create("cuda-double", MFD_CLOEXEC);
  require(file >= 0 && ftruncate(file, static_cast<off_t>(bytes)) == 0, "out of memory");
  for (std::uint8_t** view : {&address_, &gpu_address_}) {
    void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    require(mapping != MAP_FAILED, "out of memory");
    *view = static_cast<std::uint8_t*>(mapping);
  }
  close(file);
  std::memset(gpu_address_, 0xA5, bytes);  // The driver does not zero memory either.
  allow_host(kind != Kind::Device);
}

Allocation::~Allocation() {
  munmap(address_, size_);
  munmap(gpu_address_, size_);
}

std::uint8_t* Allocation::gpu_address(const void* pointer) const {
  // Pinned memory is never locked, and one address lets ThreadSanitizer follow it.
  return (kind_ == Kind::Pinned ? address_ : gpu_address_) +
         (static_cast<const std::uint8_t*>(pointer) - address_);
}

void Allocation::allow_host(bool allowed) {
  mprotect(address_, size_, allowed ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void* Heap::allocate(Allocation::Kind kind, std::size_t bytes) {
  auto allocation = std::make_unique<Allocation>(kind, bytes);
  std::uint8_t* address = allocation->address();
  allocations_[address] = std::move(allocation);
  return address;
}

void Heap::free(const void* address) {
  require(allocations_.erase(static_cast<const std::uint8_t*>(address)) == 1,
          "freeing memory that is not allocated");
}

std::size_t Heap::bytes() const {
  const std::size_t page = getpagesize();
  std::size_t pages = 0;
  for (const auto& entry : allocations_) pages += (entry.second->size() + page - 1) / page;
  return pages * page;
}

Allocation* Heap::find(const void* pointer) const {
  const auto* byte = static_cast<const std::uint8_t*>(pointer);
  const auto after = allocations_.upper_bound(byte);
  if (after == allocations_.begin()) return nullptr;
  Allocation& before = *std::prev(after)->second;
  return byte < before.address() + before.size() ? &before : nullptr;
}

std::uint8_t* Heap::resolve(const void* pointer, std::size_t bytes) const {
  const Allocation* allocation = find(pointer);
  require(allocation != nullptr, "work on memory that is freed or out of the GPU's reach");
  require(static_cast<const std::uint8_t*>(pointer) + bytes <=
              allocation->address() + allocation->size(),
          "work runs past the end of an allocation");
  return allocation->gpu_address(pointer);
}

}  // namespace cuda_double
