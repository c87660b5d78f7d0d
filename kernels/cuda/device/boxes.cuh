#pragma once

// The kernel for boxes. Each box is filtered as if it were the region of a launch of its own.

#include "cuda/cutting.hpp"
#include "cuda/device/mask.cuh"
#include "cuda/device/sums_pass.cuh"

namespace residual::cuda {

/// The launch that the host would have planned for the job's box alone. Blocks do that all at once,
/// where the host would take longer than the kernel.
RESIDUAL_DEVICE SumsLaunch plan_box(const SumsLaunch& kind, const BoxedFrame& frame, BoxJob job) {
  SumsLaunch launch = kind;
  launch.pixels = frame.pixels;
  launch.pixels.left = job.x;
  launch.pixels.top += job.y * frame.pixels.row_step;
  launch.frames[0] = frame.address;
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
  const int chunk = samples_per_chunk(frame.pixels.step);
  plan_loads(layout, chunk, chunk);
  plan_runs(layout);
  return launch;
}

template <typename Sample>
RESIDUAL_DEVICE void sum_box_patch(const SumsLaunch& kind, const BoxedFrame& frame,
                                   const BoxJob& job, int index, Block block) {
  const SumsLaunch launch = plan_box(kind, frame, job);
  block.y = index / launch.layout.x.patches;
  block.x = index - block.y * launch.layout.x.patches.value;
  block.z = 0;
  sum_patch<Sample>(launch, block, [&](const Patch<Sample>& patch, int thread) {
    if (frame.mask == nullptr) return reduce_share(launch, block, patch, Reading<1>{}, thread);
    // Few boxes are masked, so the words are read where they lie.
    const MaskedPatch mask = {global(frame.mask, 1), frame.mask_pitch, -job.x, -job.y, true};
    reduce_share(launch, block, patch, Reading<1, MaskedPatch>{0, mask}, thread);
  });
}

RESIDUAL_DEVICE void boxes_block(const BoxesLaunch& launch, const Block& block) {
  auto* page = reinterpret_cast<BoxPage*>(block.shared + launch.page_at);
  const int own = block.x;
  block.each([&](int thread) {
    constexpr int kFrameChunks = sizeof(BoxedFrame) / kChunkBytes;
    static_assert(sizeof(BoxJob) == kChunkBytes);
    if (thread >= kFrameChunks && thread != kFrameChunks + own) return;
    start_chunk_copy(reinterpret_cast<Chunk*>(page) + thread,
                     reinterpret_cast<const Chunk*>(global(launch.pages + block.y, 1)) + thread);
    finish_copies();
  });
  const BoxJob& job = page->jobs[own];
  RESIDUAL_UNROLL(1)
  for (int index = job.first_patch; index < job.end_patch; ++index) {
    // The sums of the last patch must have been read before they are cleared.
    if (index > job.first_patch) block.each([](int /*thread*/) {});
    if (page->frame.has_words) {
      sum_box_patch<std::uint16_t>(launch.words, page->frame, job, index, block);
    } else {
      sum_box_patch<std::uint8_t>(launch.bytes, page->frame, job, index, block);
    }
  }
}

RESIDUAL_KERNEL(residual_boxes, BoxesLaunch, boxes_block)

}  // namespace residual::cuda
