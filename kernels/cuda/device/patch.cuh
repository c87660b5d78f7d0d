#pragma once

// Which part of the region a block, and each of its warps, works on.

#include "cuda/primitives.cuh"

namespace residual::cuda {

/// A block's part of the region, and the samples for it in shared memory.
template <typename Sample>
struct Patch {
  int frame;
  int column;  ///< Among the frame's patches. With several tiles across, it is the first one's.
  int row;
  Span anchors_x;
  Span anchors_y;
  Span loaded_x;  ///< It starts at a multiple of kChunkBytes in the frame, so maybe below 0.
  Span loaded_y;
  Sample* samples;

  RESIDUAL_DEVICE Patch(const Launch& launch, const Block& block)
      : frame(block.z),
        column(block.x * launch.layout.tiles_across),
        row(block.y + launch.first_block_row),
        anchors_x(across(launch.layout, column)),
        anchors_y(launch.layout.y.anchors(row)),
        loaded_x(launch.layout.x.samples(anchors_x)),
        loaded_y(launch.layout.y.samples(anchors_y)),
        samples(reinterpret_cast<Sample*>(block.shared + launch.layout.samples_at)) {
    loaded_x.begin -= (launch.pixels.left + loaded_x.begin) & (kChunkBytes - 1);
    // A copy fetches a sector twice unless its chunks lie in one sector's span here too.
    samples += (launch.pixels.left + loaded_x.begin) & (kSectorBytes / sizeof(Sample) - 1);
  }

 private:
  RESIDUAL_DEVICE static Span across(const Layout& layout, int first) {
    Span anchors = layout.x.anchors(first);
    if (layout.tiles_across > 1)
      anchors.end = layout.x.anchors(first + layout.tiles_across - 1).end;
    return anchors;
  }
};

/// 0xFF for each of the four bytes from `first` on that lies in `span`.
RESIDUAL_DEVICE std::uint32_t bytes_within(Span span, int first) {
  const auto below = [&](int end) {
    const int bytes = end - first;
    return bytes <= 0 ? 0 : bytes >= 4 ? ~0U : (1U << 8 * bytes) - 1;
  };
  return below(span.end) & ~below(span.begin);
}

/// A bit for each of the kChunkBytes from `first` on that lies in `span`, which must reach them.
RESIDUAL_DEVICE std::uint32_t bits_within(Span span, int first) {
  const Span inside = Span{span.begin - first, span.end - first}.within({0, kChunkBytes});
  return ~(~0U << inside.end) & ~0U << inside.begin;
}

/// 0xFF for each of the lowest four bits that is set.
RESIDUAL_DEVICE std::uint32_t bits_to_bytes(std::uint32_t bits) {
  // The first product copies bit n to the foot of byte n.
  return ((bits & 0xF) * 0x00204081 & 0x01010101) * 0xFF;
}

RESIDUAL_DEVICE std::uint32_t word_of(const Chunk& chunk, int index) {
  return index == 0 ? chunk.x : index == 1 ? chunk.y : index == 2 ? chunk.z : chunk.w;
}

RESIDUAL_DEVICE Span in_register(Span span) {
  return {in_register(span.begin), in_register(span.end)};
}

/// A warp's anchors. They start in one strip of the patch, and may go on at the top of the next.
template <typename Sample>
struct Run {
  int lane;
  int tile = 0;  ///< Among the block's.
  int team;
  int in_team;  ///< The thread's place in it.
  int first_x;  ///< In the region. Strips start where their samples are aligned.
  int first_y;
  int length;     ///< In rows.
  Span strip_y;   ///< Whole steps.
  Span wanted_x;  ///< Other anchors belong to another patch, or hang over the region's edge.
  Span wanted_y;
  const Sample* samples;
  int origin;  ///< The index that the region's first sample would have.
  int pitch;

  RESIDUAL_DEVICE Run(const Layout& layout, const Patch<Sample>& patch, int thread)
      : lane(thread % kWarp),
        length(layout.rows_per_warp),
        wanted_x(in_register(patch.anchors_x)),
        wanted_y(in_register(patch.anchors_y)),
        samples(patch.samples),
        origin(in_register(-patch.loaded_y.begin * layout.pitch - patch.loaded_x.begin)),
        pitch(layout.pitch) {
    int warp = warp_of(thread);
    if (layout.tiles_across > 1) {
      tile = warp / layout.tile_warps;
      warp -= tile * layout.tile_warps.value;
      wanted_x = layout.x.anchors(patch.column + tile);
    }
    team = warp / layout.team_warps;
    warp -= team * layout.team_warps.value;
    in_team = warp * kWarp + lane;
    const int start = warp * length;
    const int strip = start / layout.strip_rows;
    const int early =
        (wanted_x.begin - kSmallTable.before - patch.loaded_x.begin) & (kSquareSide - 1);
    strip_y = {wanted_y.begin, wanted_y.begin + layout.strip_rows.value};
    first_x = in_register(wanted_x.begin - early + strip * kStripColumns);
    first_y = in_register(strip_y.begin + start - strip * layout.strip_rows.value);
  }

  /// The part of the run where a filter's window lies inside the region.
  RESIDUAL_DEVICE Run fitted(const Layout& layout, const Program& filter) const {
    Run run = *this;
    run.wanted_x = wanted_x.within({filter.left, layout.x.extent - filter.right});
    run.wanted_y = wanted_y.within({filter.up, layout.y.extent - filter.down});
    return run;
  }

  RESIDUAL_DEVICE Run with_pitch(int known) const {
    Run run = *this;
    run.pitch = known;
    return run;
  }

  /// Calls `visit(x, rows)` for parts that each lie in one strip and are at most `longest` long.
  template <typename Visit>
  RESIDUAL_DEVICE void for_each_part(int longest, Visit visit) const {
    int x = first_x;
    int y = first_y;
    RESIDUAL_UNROLL(1)
    for (int left = length; left > 0 && x < wanted_x.end;) {
      const Span part = Span{y, y + (left < longest ? left : longest)}.within(strip_y);
      const Span rows = part.within(wanted_y);
      if (rows.begin < rows.end) visit(x, rows);
      left -= part.end - y;
      y = part.end;
      if (y == strip_y.end) {
        x += kStripColumns;
        y = strip_y.begin;
      }
    }
  }

  RESIDUAL_DEVICE const Sample* sample(int x, int y) const {
    return samples + (origin + y * pitch + x);
  }

  RESIDUAL_DEVICE bool wants(int x) const {
    return static_cast<unsigned>(x - wanted_x.begin) < static_cast<unsigned>(wanted_x.size());
  }
};

}  // namespace residual::cuda
