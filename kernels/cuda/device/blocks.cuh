#pragma once

// What one block of each kernel does.

#include "cuda/device/load.cuh"
#include "cuda/device/publish.cuh"
#include "cuda/device/reduce.cuh"

namespace residual::cuda {

/// Loads a patch once, applies every filter to it, and adds the sums to the patch's tile.
template <typename Sample>
RESIDUAL_DEVICE void sums_block(const Launch& launch, const Block& block) {
  const Layout& layout = launch.layout;
  const Patch<Sample> patch(launch, block);
  auto* programs = reinterpret_cast<Program*>(block.shared);
  auto* sums = reinterpret_cast<BlockSums*>(block.shared + layout.sums_at);
  const int threads = layout.warps * kWarp;

  block.each([&](int thread) {
    load_patch(launch, patch, thread);
    constexpr int kProgramChunks = sizeof(Program) / kChunkBytes;
    RESIDUAL_UNROLL(1)
    for (int i = thread; i < launch.filters * kProgramChunks; i += threads) {
      start_chunk_copy(reinterpret_cast<Chunk*>(programs) + i,
                       reinterpret_cast<const Chunk*>(launch.programs) + i);
    }
    RESIDUAL_UNROLL(1)
    for (int i = thread; i < launch.filters; i += threads) sums[i] = {};
    finish_copies();
  });

  block.each([&](int thread) {
    const Run<Sample> run(layout, patch, thread);
    RESIDUAL_UNROLL(1)
    for (int i = run.team; i < launch.filters; i += layout.teams) {
      reduce_warp(run.fitted(layout, programs[i]), programs[i], launch.taps, sums[i]);
    }
  });

  block.last([&](int thread) {
    const bool split = launch.words_per_quantity == 2;
    const int filter_words = kTileQuantities * launch.words_per_quantity;
    const int words = launch.filters * filter_words;
    RESIDUAL_UNROLL(1)
    for (int i = thread; i < words; i += threads) {
      const int tile = layout.y.tile(block.y) * layout.x.tiles.value + layout.x.tile(block.x);
      const int filter = (split ? i / 2 : i) / kTileQuantities;
      add_to_tile(launch, tile * words + i,
                  block_share(sums[filter], i - filter * filter_words, split));
    }
  });
}

/// Stores one filter's residuals of a patch.
template <typename Sample>
RESIDUAL_DEVICE void matrix_block(const Launch& launch, const Block& block) {
  const Layout& layout = launch.layout;
  const Patch<Sample> patch(launch, block);
  block.each([&](int thread) {
    load_patch(launch, patch, thread);
    finish_copies();
  });

  block.last([&](int thread) {
    const Program& filter = *launch.programs;
    const Run<Sample> run = Run<Sample>(layout, patch, thread).fitted(layout, filter);
    const int width = layout.x.extent - filter.left - filter.right;
    run.for_each_part(run.length, [&](int strip, Span rows) {
      AnyFilter<2>(filter, launch.taps).slide(run, strip, rows, [&](int y, int i, int residual) {
        const int x = strip + residual_column(run.lane, i);
        if (run.wants(x)) launch.matrix[(y - filter.up) * width + x - filter.left] = residual;
      });
    });
  });
}

}  // namespace residual::cuda
