#pragma once

// The kernels of Pass::Sums, where nothing but the sums is wanted.

#include "cuda/device/load.cuh"
#include "cuda/device/publish.cuh"
#include "cuda/device/reduce.cuh"

namespace residual::cuda {

/// Starts to copy the programs to shared memory, and clears the block's sums.
RESIDUAL_DEVICE void prepare_sums(const SumsLaunch& launch, const Block& block, int thread) {
  constexpr int kProgramChunks = sizeof(Program) / kChunkBytes;
  const Layout& layout = launch.layout;
  const int threads = layout.warps * kWarp;
  RESIDUAL_UNROLL(1)
  for (int i = thread; i < launch.filters * kProgramChunks; i += threads) {
    start_chunk_copy(reinterpret_cast<Chunk*>(block.shared) + i,
                     global(reinterpret_cast<const Chunk*>(launch.programs) + i, 1));
  }
  auto* sums = reinterpret_cast<BlockSums*>(block.shared + layout.sums_at);
  RESIDUAL_UNROLL(1)
  for (int i = thread; i < launch.block_sums; i += threads) sums[i] = {};
}

/// Blocks are dealt to the multiprocessors in turn. Each of the first waits about as long as those
/// before it on its own take to load.
RESIDUAL_DEVICE void wait_for_turn(const Layout& layout) {
  if (layout.staggered_blocks == 0) return;
  const unsigned order = start_order();
  if (order >= static_cast<unsigned>(layout.staggered_blocks)) return;
  stand_by(static_cast<int>(order) / layout.multiprocessors * layout.turn_cycles);
}

/// Loads a patch once, has every thread `reduce(patch, thread)`, and adds the sums to its tile.
template <typename Sample, typename Reduce>
RESIDUAL_DEVICE void sum_patch(const SumsLaunch& launch, const Block& block, Reduce reduce) {
  const Patch<Sample> patch(launch, block);
  block.each([&](int thread) {
    prepare_sums(launch, block, thread);
    load_patch(launch, patch, thread);
    finish_copies();
  });
  block.each([&](int thread) { reduce(patch, thread); });
  block.last([&](int thread) { publish_sums(launch, block, patch, thread); });
}

template <typename Sample>
RESIDUAL_DEVICE void sums_block(const SumsLaunch& launch, const Block& block) {
  // Only frames of bytes are planned with turns.
  if constexpr (sizeof(Sample) == 1) wait_for_turn(launch.layout);
  sum_patch<Sample>(launch, block, [&](const Patch<Sample>& patch, int thread) {
    reduce_share(launch, block, patch, Reading<1>{}, thread);
  });
}

RESIDUAL_KERNEL(residual_sums_8, SumsLaunch, sums_block<std::uint8_t>)
RESIDUAL_KERNEL(residual_sums_16, SumsLaunch, sums_block<std::uint16_t>)

}  // namespace residual::cuda
