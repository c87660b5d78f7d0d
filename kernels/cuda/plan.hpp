#pragma once

// Turns a frame and a request into a kernel's geometry. No CUDA call is made here.

#include "core/tuning.hpp"
#include "cuda/launch.hpp"
#include "residual/cuda.hpp"

namespace residual::cuda {

/// Whether the GPU's cache can be counted on to hold this kind of memory.
constexpr bool is_cached(Memory memory) {
  return memory != Memory::Mapped && memory != Memory::Unified;
}

/// Whether every row starts at a chunk's first byte.
inline bool is_aligned(const FrameView& frame) {
  return (reinterpret_cast<std::uintptr_t>(frame.data) | frame.stride) % kChunkBytes == 0;
}

/// What one launch is to do.
struct Workload {
  const Plane& plane;
  const Bank& bank;
  Grid grid;
  int frames = 1;
  bool evidence = false;
  bool compares = false;  ///< With a previous frame.
  bool masked = false;
  std::int64_t mixed_samples = 0;  ///< Those of all its sets, if the launch has several.
};

const tuning::Patches& choose_patches(const Workload& work, const FrameView& frame,
                                      const DeviceInfo& device, const tuning::Gpu& sizes);

Layout plan_layout(const Workload& work, const DeviceInfo& device, const tuning::Patches& sizes);

/// The layout of the largest box, in any format whose samples have that size.
Layout plan_box_layout(const Bank& bank, Encoding encoding, const DeviceInfo& device,
                       const tuning::Patches& sizes);

/// The frame's first byte, or its surface.
std::uint64_t address_of(const FrameView& frame);

Pixels plan_pixels(const FrameView& frame, const Plane& plane);

}  // namespace residual::cuda
