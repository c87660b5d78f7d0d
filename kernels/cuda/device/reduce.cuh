#pragma once

// From residuals to a block's sums: over a thread, a warp, and a block.

#include <type_traits>

#include "cuda/device/filters.cuh"

namespace residual::cuda {

using tuning::kPointRowsUnrolled;
using tuning::kUsualPitch;

RESIDUAL_DEVICE std::uint32_t low_limb(std::uint64_t value) {
  return value & ((1 << BlockSums::kLimbBits) - 1);
}

RESIDUAL_DEVICE std::uint32_t high_limb(std::uint64_t value) {
  return value >> BlockSums::kLimbBits;
}

/// One thread's sums of small residuals, where 32 bits hold twice a block's sum_abs.
struct NarrowSums {
  using Square = std::uint32_t;

  std::uint32_t sum = 0;
  std::uint32_t abs = 0;
  std::uint64_t squares = 0;

  RESIDUAL_DEVICE static Square square(int residual) { return 1U * residual * residual; }

  RESIDUAL_DEVICE void add(std::uint32_t more_sum, std::uint32_t more_abs,
                           std::uint64_t more_squares) {
    sum += more_sum;
    abs += more_abs;
    squares += more_squares;
  }

  RESIDUAL_DEVICE void add_to(BlockSums& block, int lane) const {
    // Only the squares have a high limb.
    const auto limb = [](int i) { return i <= kSquares ? 2 * i : 2 * kSquares + 1; };
    add_warp_sums(block.limbs, limb, lane, {abs + sum, abs, low_limb(squares), high_limb(squares)});
  }
};

/// One thread's sums of any residuals.
struct WideSums {
  using Square = std::uint64_t;

  std::uint64_t totals[kHighSquares + 1] = {};

  RESIDUAL_DEVICE static Square square(int residual) { return std::int64_t{residual} * residual; }

  RESIDUAL_DEVICE void add(std::uint32_t sum, std::uint32_t abs, std::uint64_t squares) {
    totals[kPositive] += abs + sum;
    totals[kAbs] += abs;
    totals[kSquares] += squares & kLowHalf;
    totals[kHighSquares] += squares >> 32;
  }

  RESIDUAL_DEVICE void add_to(BlockSums& block, int lane) const {
    std::uint32_t limbs[2 * (kHighSquares + 1)];
    RESIDUAL_UNROLL(kHighSquares + 1)
    for (int i = 0; i <= kHighSquares; ++i) {
      limbs[2 * i] = low_limb(totals[i]);
      limbs[2 * i + 1] = high_limb(totals[i]);
    }
    add_warp_sums(
        block.limbs, [](int i) { return i; }, lane, limbs);
  }
};

/// Ignores nothing. It stands for a MaskedPatch, and for its columns.
struct Unmasked {
  RESIDUAL_DEVICE static Unmasked from_column(int /*x*/) { return {}; }
  RESIDUAL_DEVICE static bool ignores(int /*right*/, int /*y*/) { return false; }
  RESIDUAL_DEVICE static std::uint32_t bytes_kept(int /*right*/, int /*y*/) { return ~0U; }
};

/// What is added up: one frame's residuals and, with two, their changes; less what is ignored.
template <int kFrameCount, typename Mask = Unmasked>
struct Reading {
  static constexpr int kFrames = kFrameCount;
  static constexpr bool kMasked = !std::is_same_v<Mask, Unmasked>;

  int frame_step = 0;  ///< From a sample to the previous frame's, in shared memory.
  Mask mask = {};
};

/// A lane sums each of its columns apart, so unwanted ones are dropped outside the inner loop.
template <typename Sums>
struct ColumnSums {
  std::uint32_t sum = 0;
  std::uint32_t abs = 0;
  typename Sums::Square squares = 0;

  RESIDUAL_DEVICE void add(int residual) {
    sum += residual;
    abs = add_abs(residual, abs);
    squares += Sums::square(residual);
  }
};

/// Applies the filters of `programs`, and adds the warp's sums to those of its tile.
template <typename Sums, typename Sample, typename Filters, typename Read>
RESIDUAL_DEVICE void reduce_run(const Run<Sample>& run, const Program* programs,
                                const Filters& filters, const Read& reading, BlockSums* tile) {
  constexpr int kFrames = Read::kFrames;
  constexpr int kColumns = Filters::kColumns;
  constexpr int kOutputs = Filters::kFilters * kFrames;
  const auto for_each_column = [](auto visit) {
    RESIDUAL_UNROLL(kOutputs * kColumns)
    for (int i = 0; i < kOutputs * kColumns; ++i) visit(i / kColumns, i % kColumns);
  };
  Sums sums[kOutputs];
  run.for_each_part(programs->max_rows, [&](int strip, Span rows) {
    ColumnSums<Sums> columns[kOutputs][kColumns];
    const auto mask = reading.mask.from_column(strip + Filters::column(run.lane, 0));
    filters.template slide<kFrames>(run, strip, rows, reading.frame_step, [&](int y, auto step) {
      for_each_column([&](int output, int i) {
        const auto& frames = step.residuals[output / kFrames];
        const int value = frames[0][i] - (output % kFrames == 1 ? frames[kFrames - 1][i] : 0);
        columns[output][i].add(mask.ignores(Filters::column(0, i), y) ? 0 : value);
      });
    });
    for_each_column([&](int output, int i) {
      const auto& [sum, abs, squares] = columns[output][i];
      if (run.wants(strip + Filters::column(run.lane, i))) sums[output].add(sum, abs, squares);
    });
  });
  RESIDUAL_UNROLL(kOutputs)
  for (int i = 0; i < kOutputs; ++i) {
    sums[i].add_to(tile[programs[i / kFrames].filter * kFrames + i % kFrames], run.lane);
  }
}

/// One thread's sums of bytes, which take two dot products for four.
struct ByteSums {
  std::uint32_t sum = 0;
  std::uint32_t squares = 0;

  RESIDUAL_DEVICE void add(std::uint32_t bytes) {
    sum = dot_bytes(bytes, 0x01010101, sum);
    squares = dot_bytes(bytes, bytes, squares);
  }

  /// For values with these magnitudes, whose own sum is `signed_sum`.
  RESIDUAL_DEVICE NarrowSums times(int tap, std::uint32_t signed_sum) const {
    return {tap * signed_sum, add_abs(tap, 0) * sum,
            std::uint64_t{squares} * NarrowSums::square(tap)};
  }
};

/// A 1x1 filter only scales the sums of the samples. With no window to slide, a thread takes a
/// column of whole chunks, and not its warp's strips.
template <typename Read>
RESIDUAL_DEVICE void reduce_point(const Layout& layout, const Run<std::uint8_t>& run,
                                  const Program& filter, const Read& reading, BlockSums* tile) {
  constexpr int kTapWord = kSmallTable.index(0, 0, 0);
  constexpr int kFrames = Read::kFrames;
  constexpr int kWords = kChunkBytes / 4;
  ByteSums now;
  ByteSums before;
  ByteSums distances;
  const int row = run.in_team / layout.point_chunks;
  const int column = run.in_team - row * layout.point_chunks.value;
  const int left = run.wanted_x.begin - ((run.origin + run.wanted_x.begin) & (kChunkBytes - 1));
  const int right = row < layout.point_rows ? run.wanted_x.end : left;
  RESIDUAL_UNROLL(1)
  for (int x = left + column * kChunkBytes; x < right;
       x += layout.point_chunks.value * kChunkBytes) {
    const std::uint32_t inside = bits_within(run.wanted_x, x);
    const auto mask = reading.mask.from_column(x);
    const std::uint8_t* at = run.sample(x, run.wanted_y.begin + row);
    const auto add_row = [&](int y) {
      const Chunk own = *reinterpret_cast<const Chunk*>(at);
      const Chunk earlier = *reinterpret_cast<const Chunk*>(at + reading.frame_step);
      RESIDUAL_UNROLL(kWords)
      for (int i = 0; i < kWords; ++i) {
        const std::uint32_t kept = bits_to_bytes(inside >> 4 * i) & mask.bytes_kept(4 * i, y);
        now.add(word_of(own, i) & kept);
        if constexpr (kFrames == 2) {
          before.add(word_of(earlier, i) & kept);
          distances.add(byte_distances(word_of(own, i) & kept, word_of(earlier, i) & kept));
        }
      }
      at += layout.point_rows * run.pitch;
    };
    constexpr int kUnrolled = kPointRowsUnrolled / kFrames;
    int y = run.wanted_y.begin + row;
    RESIDUAL_UNROLL(1)
    while (y + (kUnrolled - 1) * layout.point_rows < run.wanted_y.end) {
      RESIDUAL_UNROLL(kUnrolled)
      for (int i = 0; i < kUnrolled; ++i, y += layout.point_rows) add_row(y);
    }
    RESIDUAL_UNROLL(1)
    for (; y < run.wanted_y.end; y += layout.point_rows) add_row(y);
  }
  // The tap's byte is shifted to the top, and back down with its sign.
  const int tap = static_cast<int>(filter.taps[kTapWord] << 8 * (3 - kSmallTable.before)) >> 24;
  BlockSums* sums = tile + filter.filter * kFrames;
  now.times(tap, now.sum).add_to(sums[0], run.lane);
  if constexpr (kFrames == 2) distances.times(tap, now.sum - before.sum).add_to(sums[1], run.lane);
}

/// `filter` may be the first of a pair.
template <typename Read>
RESIDUAL_DEVICE void reduce_narrow(const Run<std::uint8_t>& run, const Program& filter, bool pair,
                                   const Read& reading, BlockSums* tile) {
  const auto with = [&](const auto& way) {
    reduce_run<NarrowSums>(run, &filter, way, reading, tile);
  };
  if (pair) return with(FilterPair(&filter, run.lane));
  with(SmallFilter<1>(filter, run.lane));
}

/// Applies the `job`th pair of filters or, past the pairs, one of the others by its own method.
template <typename Sample, typename Read>
RESIDUAL_DEVICE void reduce_job(const Launch& launch, const Run<Sample>& whole_run,
                                const Program* programs, int job, const Read& reading,
                                BlockSums* tile) {
  const bool pair = job < launch.pairs;
  const Program& filter = programs[job + (pair ? job : launch.pairs)];
  const Run<Sample> run = whole_run.fitted(launch.layout, filter);
  if constexpr (sizeof(Sample) == 1) {
    if (filter.method == Method::Point)
      return reduce_point(launch.layout, run, filter, reading, tile);
    if (filter.method == Method::Narrow) {
      // With a pitch that the compiler knows, the loops have no addresses to work out.
      if (!Read::kMasked && run.pitch == kUsualPitch) {
        return reduce_narrow(run.with_pitch(kUsualPitch), filter, pair, reading, tile);
      }
      return reduce_narrow(run, filter, pair, reading, tile);
    }
  }
  const auto wide = [&](const auto& way) {
    reduce_run<WideSums>(run, &filter, way, reading, tile);
  };
  if (filter.method == Method::Small) return wide(SmallFilter<1>(filter, run.lane));
  if (filter.method == Method::SmallLongTaps) return wide(SmallFilter<2>(filter, run.lane));
  if (filter.method == Method::Any) return wide(AnyFilter<1>(filter, launch.taps));
  wide(AnyFilter<2>(filter, launch.taps));
}

/// Adds a warp's share of the patch and of the bank to the block's sums.
template <typename Sample, typename Read>
RESIDUAL_DEVICE void reduce_share(const Launch& launch, const Block& block,
                                  const Patch<Sample>& patch, const Read& reading, int thread) {
  const Layout& layout = launch.layout;
  const Run<Sample> run(layout, patch, thread);
  const auto* programs = reinterpret_cast<const Program*>(block.shared);
  auto* sums = reinterpret_cast<BlockSums*>(block.shared + layout.sums_at);
  RESIDUAL_UNROLL(1)
  for (int job = run.team; job < launch.filters - launch.pairs; job += layout.teams) {
    reduce_job(launch, run, programs, job, reading, sums + run.tile * layout.tile_sums);
  }
}

}  // namespace residual::cuda
