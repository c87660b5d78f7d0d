#include "stress/usage.hpp"

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace residual::test {
namespace {

long entries_in(const char* directory) {
  return std::distance(std::filesystem::directory_iterator(directory), {});
}

long resident_bytes() {
  malloc_trim(0);
  long mapped = 0;
  long resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * getpagesize();
}

/// Calls the driver that opening a device has loaded. This program builds without its header.
template <typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name));
  if (function == nullptr || function(arguments...) != 0)
    throw Error(name + std::string(" failed"));
}

long device_bytes(const cuda::Device& device) {
  void* context = device.context();
  std::size_t unused = 0;
  std::size_t total = 0;
  call_driver("cuCtxPushCurrent_v2", context);
  call_driver("cuMemGetInfo_v2", &unused, &total);
  call_driver("cuCtxPopCurrent_v2", &context);
  return static_cast<long>(total - unused);
}

}  // namespace

long count_threads() {
  return entries_in("/proc/self/task");
}

Usage measure_usage(const cuda::Device* device) {
  return {resident_bytes() / 1024, device != nullptr ? device_bytes(*device) / 1024 : 0,
          count_threads(), entries_in("/proc/self/fd")};
}

}  // namespace residual::test
