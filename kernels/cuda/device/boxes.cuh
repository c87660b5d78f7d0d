#pragma once

// The kernel for boxes. Each box is filtered as if it were the region of a launch of its own.

#include "cuda/cutting.hpp"
#include "cuda/device/mask.cuh"
#include "cuda/device/sums_pass.cuh"

namespace residual::cuda {

/// The launch that the host would have planned for the job's box alone. Blocks do that all at once,
/// where the host would take longer than the kernel.
RESIDUAL_DEVICE SumsLaunch plan_box(const SumsLaunch& kind, const BoxJob& job) {
  SumsLaunch launch = kind;
  launch.pixels = job.pixels;
  launch.frames[0] = job.frame;
  launch.first_block_row = 0;
  launch.sums.totals += job.box * kind.sums.per_frame;
  launch.sums.results += job.box * kind.sums.per_frame;

  Layout& layout = launch.layout;
  layout.tiles_across = 1;
  layout.x.tiles = layout.y.tiles = {};
  layout.x.extent = job.width;
  layout.y.extent = job.height;
  cut(layout.x, kind.layout.x.patch);
  cut(layout.y, kind.layout.y.patch);
  const int chunk = samples_per_chunk(job.pixels.step);
  plan_loads(layout, chunk, chunk);
  plan_runs(layout);
  return launch;
}

template <typename Sample>
RESIDUAL_DEVICE void sum_box_patch(const SumsLaunch& kind, const BoxJob& job, int index,
                                   Block block) {
  const SumsLaunch launch = plan_box(kind, job);
  block.y = index / launch.layout.x.patches;
  block.x = index - block.y * launch.layout.x.patches.value;
  block.z = 0;
  sum_patch<Sample>(launch, block, [&](const Patch<Sample>& patch, int thread) {
    if (job.mask == nullptr) return reduce_share(launch, block, patch, Reading<1>{}, thread);
    // Few boxes are masked, so the words are read where they lie.
    const MaskedPatch mask = {global(job.mask, 1), job.mask_pitch, -(job.pixels.left % kSegment), 0,
                              true};
    reduce_share(launch, block, patch, Reading<1, MaskedPatch>{0, mask}, thread);
  });
}

RESIDUAL_DEVICE void boxes_block(const BoxesLaunch& launch, const Block& block) {
  auto* job = reinterpret_cast<BoxJob*>(block.shared + launch.job_at);
  block.each([&](int thread) {
    if (thread >= static_cast<int>(sizeof(BoxJob)) / kChunkBytes) return;
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(global(launch.jobs + block.x, 1));
    start_chunk_copy(reinterpret_cast<Chunk*>(job) + thread, bytes + thread * kChunkBytes);
    finish_copies();
  });
  RESIDUAL_UNROLL(1)
  for (int index = job->patches.begin; index < job->patches.end; ++index) {
    // The sums of the last patch must have been read before they are cleared.
    if (index > job->patches.begin) block.each([](int /*thread*/) {});
    if (job->has_words) {
      sum_box_patch<std::uint16_t>(launch.words, *job, index, block);
    } else {
      sum_box_patch<std::uint8_t>(launch.bytes, *job, index, block);
    }
  }
}

RESIDUAL_KERNEL(residual_boxes, BoxesLaunch, boxes_block)

}  // namespace residual::cuda
