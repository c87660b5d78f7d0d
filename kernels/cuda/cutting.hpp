#pragma once

// The steps of planning that depend on a region's size. The host takes them for a frame, and a
// block for its box, so both compilers read this file.

#include <algorithm>

#include "cuda/launch.hpp"

namespace residual::cuda {

/// A patch may start anywhere in the first square of its first strip.
inline constexpr int kStripSlack = kSquareSide - 1;

constexpr int divide_up(int dividend, int divisor) {
  return (dividend + divisor - 1) / divisor;
}

constexpr int round_up(int value, int multiple) {
  return divide_up(value, multiple) * multiple;
}

/// Cuts each tile into equal patches of at most `longest`.
constexpr void cut(Axis& axis, int longest) {
  const int tile = std::max(1, (axis.extent + axis.tiles.value - 1) / axis.tiles);
  axis.patches = tile <= longest ? Divisor{} : Divisor::of(divide_up(tile, longest));
  axis.patch = (tile + axis.patches.value - 1) / axis.patches;
}

constexpr int count_strips(const Axis& x) {
  return divide_up(x.patch + kStripSlack, kStripColumns);
}

/// The most samples in a row of a block's patches, which may start anywhere in a chunk.
constexpr int loaded_width(const Layout& layout) {
  const Axis& x = layout.x;
  return round_up(kChunkBytes - 1 + x.before + x.patch * layout.tiles_across + x.after,
                  kChunkBytes);
}

/// Shares out the loading among the threads. `chunk` and `line` are counted in samples.
constexpr void plan_loads(Layout& layout, int chunk, int line) {
  layout.line_mask = line - 1;
  layout.chunks = Divisor::of(round_up(loaded_width(layout) + line - chunk, line) / chunk);
  layout.rows_per_pass = layout.warps * kWarp / layout.chunks;
}

/// Shares out the filtering among a team's warps.
constexpr void plan_runs(Layout& layout) {
  layout.strip_rows = Divisor::of(round_up(layout.y.patch, kStepRows));
  const int rows = count_strips(layout.x) * layout.strip_rows.value;
  layout.rows_per_warp =
      round_up((rows + layout.team_warps.value - 1) / layout.team_warps, kStepRows);
  layout.point_chunks =
      Divisor::of(std::min(+kWarp, divide_up(kChunkBytes - 1 + layout.x.patch, kChunkBytes)));
  layout.point_rows = layout.team_warps.value * kWarp / layout.point_chunks;
}

}  // namespace residual::cuda
