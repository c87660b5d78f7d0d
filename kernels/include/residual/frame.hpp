#pragma once

#include <cstddef>
#include <optional>

#include "residual/error.hpp"
#include "residual/format.hpp"

namespace residual {

/// Where a frame's bytes lie, and so how a GPU gets at them.
enum class Memory {
  Host,      ///< Any host memory. The CUDA engine copies it to the device, in bands.
  Pageable,  ///< Any host memory, read in place. Needs cuda::DeviceInfo::reads_pageable_memory.
  Mapped,    ///< Pinned host memory that is mapped into the device, read in place.
  Unified,   ///< Managed memory, attached to the host. Nobody may touch it until it is collected.
  Device,    ///< Linear device memory.
  Surface,   ///< A CUDA array, read through `FrameView::surface`.
};

/// The first plane of a frame. It owns nothing.
struct FrameView {
  const void* data = nullptr;
  std::ptrdiff_t stride = 0;  ///< Bytes from one row to the next.
  int width = 0;              ///< In pixels.
  int height = 0;
  Sampling sampling = {};
  Memory memory = Memory::Host;
  /// Memory::Surface: a CUsurfObject, in place of `data` and `stride`.
  unsigned long long surface = 0;
  /// A CUstream in the engine's context that may still be writing the frame.
  std::optional<void*> producer_stream = std::nullopt;
};

/// The bytes in a row of `width` pixels, without padding.
RESIDUAL_API std::size_t row_bytes(const Sampling& sampling, int width);

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool empty() const { return width <= 0 || height <= 0; }
};

struct Grid {
  int cols = 1;
  int rows = 1;

  int tiles() const { return cols * rows; }
};

/// Throws Error unless both sides are from 1 to kMaxGridSide.
RESIDUAL_API void validate(const Grid& grid);

/// The part of a `width` x `height` frame inside `roi`, in pixels. It may be empty.
RESIDUAL_API Rect clip(const std::optional<Rect>& roi, int width, int height);

}  // namespace residual
