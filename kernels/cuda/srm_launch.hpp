#pragma once

// What the host passes to the kernels of Pass::Srm. Both compilers read this file.

#include "cuda/launch.hpp"
#include "srm/layout.hpp"

namespace residual::cuda {

/// A level is `(residual * multiplier + kLevelBias) >> kLevelShift`, clamped to 0 to 4.
inline constexpr int kLevelShift = 16;
inline constexpr int kLevelBias = 5 << (kLevelShift - 1);

/// A little more than the step's reciprocal, so that a tie moves away from zero.
constexpr int level_multiplier(const srm::Family& family) {
  return (2 << kLevelShift) / (srm::kClasses[family.class_id].centre * family.half_steps) + 1;
}

/// One scan of one family. Each thread walks along a line of it, which is a row or a column. A warp
/// takes a swath: a stretch of kWarp lines that lie side by side.
struct Sweep {
  int class_id = 0;
  srm::Scan scan = srm::kHorizontal;
  int multiplier = 0;
  int counts_at = 0;
  int counts = 0;

  int lines = 0;
  int line_length = 0;  ///< In co-occurrences, as is the next.
  int swath_length = 0;
  Divisor swaths_across;
  int swaths = 0;

  Divisor cols;  ///< A swath's samples in shared memory.
  int rows = 0;
  int pitch = 0;
};

/// The grid is [frame][sweep][a block's swaths]. The frames differ only in their addresses.
struct CountLaunch {
  Pixels pixels;
  Sampling sampling;
  int width = 0;  ///< Of the region.
  int height = 0;
  int warps = 0;
  int frame_counts = 0;
  std::uint32_t* counts = nullptr;  ///< All 0 before the launch.
  std::uint64_t frames[kMaxFramesPerSet] = {};
  Sweep sweeps[srm::kScans * srm::kMaxFamilies];
};

/// The grid is [frame][part], with a thread for each feature.
struct FeatureLaunch {
  int width = 0;
  int height = 0;
  int frame_counts = 0;
  int frame_features = 0;
  const srm::FirstBins* first_bins = nullptr;
  const srm::Part* parts = nullptr;
  const std::uint32_t* counts = nullptr;
  float* features = nullptr;  ///< Mapped memory.
};

}  // namespace residual::cuda
