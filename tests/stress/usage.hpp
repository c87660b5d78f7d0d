#pragma once

#include <array>

#include "residual/cuda.hpp"

namespace residual::test {

/// Something that a process can leak.
struct Resource {
  const char* name;
  long slack;  ///< How much it may grow by without being a leak.
};

/// The allocator and the driver hand memory out in large pieces.
inline constexpr std::array<Resource, 4> kResources = {
    {{"resident KiB", 1024}, {"device KiB", 2048}, {"threads", 0}, {"descriptors", 0}}};

using Usage = std::array<long, kResources.size()>;

long count_threads();

/// What this process holds now. Device memory is 0 without a device, and otherwise that of every
/// process on it, as CUDA tells no more.
Usage measure_usage(const cuda::Device* device);

}  // namespace residual::test
