#pragma once

#include <chrono>

namespace residual::cuda {

/// The shape of a block's work.
struct PatchTuning {
  int warps;
  int strips;  ///< The most side by side.
  int min_rows_per_warp;
  int max_rows_per_warp;
  int max_shared_bytes;
  /// A frame is cut finer, down to the fewest rows, until it gives each multiprocessor this many.
  int blocks_per_multiprocessor;
  int line_bytes;  ///< Loads are lined up with cache lines of this size.
};

/// The values that affect speed and never results. They were measured on an H200, and whatever
/// depends on the size of the GPU is given per multiprocessor.
struct Tuning {
  PatchTuning local = {4, 16, 16, 272, 44 << 10, 2, 16};
  /// Where every multiprocessor gets so few samples that the fixed costs of a block dominate.
  PatchTuning brief = {8, 8, 16, 272, 44 << 10, 1, 16};
  int brief_samples = 24 << 10;
  /// Nothing caches what crosses PCIe, and part of a line costs as much as all of it. So patches
  /// are as large as can be, which leaves the least overlap between them.
  PatchTuning over_bus = {16, 64, 216, 432, 256 << 10, 1, 128};

  /// Each band of rows adds about 5 us to a copy, so it must hide at least that much filtering. The
  /// work is counted in residuals for each multiprocessor.
  int residuals_per_band = 256 << 10;
  int max_bands = 8;

  /// Polling answers sooner than a sleeping thread wakes, but a longer wait is worth the sleep.
  /// This is for each frame in flight.
  std::chrono::microseconds spin{80};
};

}  // namespace residual::cuda
