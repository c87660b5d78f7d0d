#pragma once

// Every size that affects speed and never a result. Both compilers read this file.

#include <chrono>

namespace residual::tuning {

// ---- Waiting ----

/// How long collecting polls for each frame in flight before it sleeps. A sleeping thread takes
/// tens of microseconds to wake.
inline constexpr std::chrono::microseconds kSpinPerFrame(80);
/// How long the element polls before it hands a frame to its own thread. That saves two wake-ups,
/// and at 30 frames a second is at most 0.3% of a core.
inline constexpr std::chrono::microseconds kSpinBeforeHandOver(100);
/// Words that the GPU has just written are in no cache, so they are prefetched this far ahead.
inline constexpr int kResultWordsAhead = 256;

// ---- The CPU ----

/// The rows of a column of vectors that are filtered at once, each in its own register.
inline constexpr int kBlockRows = 8;
/// The size of a patch without its halo. It shares a cache of 32 KiB with the next patch's pixels.
inline constexpr int kPatchRows = 3 * kBlockRows;
inline constexpr int kPatchBytes = 512;

// ---- Compiled into the kernels ----

/// Chunks that a thread asks for before it uses the first. With 4, YUY2 took 1.4 times as long.
inline constexpr int kLoadsInFlight = 12;
inline constexpr int kCopiesUnrolled = 4;
/// With half of the first two, `camera` is 3% slower, and `srm30` 5%.
inline constexpr int kStepsUnrolled = 4;
inline constexpr int kPairStepsUnrolled = 8;
inline constexpr int kPointRowsUnrolled = 4;
/// That of the patches of 1080p and 4K frames on the default grid. It has loops of its own.
inline constexpr int kUsualPitch = 288;
/// The sets of accumulators that a filter larger than 5x5 has registers for.
inline constexpr int kDigitsHeld = 4;
/// Samples that a thread of the SRM pass asks for before it stores the first.
inline constexpr int kSrmLoadsInFlight = 8;
/// If a batch's boxes have more patches than this, a block takes several.
inline constexpr int kBoxJobs = 2048;
/// Blocks that read the same mapped bytes take turns, at 0.1 us each. But the host is slow to write
/// a frame's description again for every job.
inline constexpr int kJobsInPage = 6;

// ---- For each GPU architecture ----

/// A patch is never so wide that shared memory could not hold this many of its rows.
inline constexpr int kRoomForRows = 88;

/// The shape of a block's work.
struct Patches {
  int warps;
  int strips;  ///< The most side by side.
  int min_rows_per_warp;
  int max_rows_per_warp;
  int max_shared_bytes;
  /// A frame is cut finer, down to the fewest rows, until it gives each multiprocessor this many.
  int blocks_per_multiprocessor;
  int line_bytes = 16;  ///< Loads are lined up with cache lines of this size.
  int tiles = 1;        ///< The most that a block takes side by side.
  /// If a multiprocessor's first blocks all load at once, none can filter until nearly all have
  /// loaded. So up to this many take turns. A batch of 16 frames ends up to 5 us sooner.
  int staggered = 0;
  int bytes_per_cycle = 13;  ///< A multiprocessor's share of the memory's rate, which times a turn.
};

/// The shape of a block's work in the SRM pass.
struct Swaths {
  int warps;
  int length;  ///< The most co-occurrences that a thread counts in a plane.
};

/// The time that a host frame takes on each back end, in nanoseconds. They are fitted to the table
/// by size of `gst-residual bench`.
struct Costs {
  double cpu_per_tile = 80;    ///< For each filter.
  double cpu_per_tap = 0.028;  ///< For each sample.
  double cpu_per_count = 0.5;  ///< For each sample in a histogram.
  double gpu_in_place = 17'000;
  double gpu_staged = 24'000;
  double gpu_evidence = 8'000;  ///< More, with a mask or any extras.
  double in_place_per_byte = 0.024;
  double staged_per_byte = 0.14;
};

/// The defaults were measured on Hopper. What depends on a GPU's size is per multiprocessor.
struct Gpu {
  int compute_capability = 90;

  Patches usual = {4, 8, 16, 272, 44 << 10, 2};
  /// Pixels that must be decoded or realigned keep more loads in flight if patches are wide.
  Patches usual_packed = {4, 16, 16, 272, 44 << 10, 2};
  /// A row of deep Bayer samples takes just over two warps to load, so five load two at once.
  Patches usual_packed_words = {5, 8, 16, 272, 44 << 10, 2};
  /// With a mask or extras, a block holds two frames, and has more to do for each sample.
  Patches usual_evidence = {8, 8, 16, 272, 100 << 10, 2};
  /// For up to `small_frame_samples` a multiprocessor, where the fixed costs of a block dominate.
  Patches small_frame = {8, 8, 16, 272, 44 << 10, 1};
  Patches small_evidence = {16, 8, 16, 272, 100 << 10, 1};
  int small_frame_samples = 24 << 10;
  Patches batch = {4, 8, 16, 272, 44 << 10, 2, 16, 1, 5};
  /// For up to `small_batch_samples` a multiprocessor. Smaller blocks start to filter sooner, and
  /// end closer together.
  Patches small_batch = {4, 8, 16, 136, 44 << 10, 2, 32, 1, 5};
  int small_batch_samples = 160 << 10;
  /// Nothing caches what crosses PCIe, and part of a line costs as much as all of it. So patches
  /// are as large as can be, and take in a row of tiles, which leaves the least overlap.
  Patches over_pcie = {16, 64, 216, 432, 256 << 10, 1, 128, 16};
  /// A face or a number plate is one patch. The frame's own blocks have room beside these.
  Patches boxes = {4, 4, 128, 128, 44 << 10, 1};

  /// Each band of rows adds about 5 us to a copy, so it must hide at least that much filtering. The
  /// work is counted in residuals for each multiprocessor.
  int residuals_per_band = 256 << 10;
  int max_bands = 8;

  /// Two such blocks fit a multiprocessor of Orin. Longer swaths gain up to 5% on Hopper, but other
  /// work would wait longer for a block to end.
  Swaths srm = {8, 80};

  Costs costs = {};
};

/// Chosen on 8 multiprocessors of Hopper, not on an Orin. The best blocks for evidence there take
/// 90 KiB, and Orin's 164 would hold only one. These are 6% slower there, and three fit.
constexpr Gpu for_orin() {
  Gpu row;
  row.compute_capability = 87;
  row.usual_evidence = {4, 4, 16, 272, 52 << 10, 2};
  row.batch.staggered = row.small_batch.staggered = 0;  // Its memory's rate was not measured.
  return row;
}

/// One row for each architecture that has been tuned. Any other takes the first.
inline constexpr Gpu kGpus[] = {{}, for_orin()};

constexpr const Gpu& for_gpu(int compute_capability) {
  for (const Gpu& row : kGpus) {
    if (row.compute_capability == compute_capability) return row;
  }
  return kGpus[0];
}

}  // namespace residual::tuning
