#include "cuda/results.hpp"

#include <algorithm>
#include <cstring>

#include "core/mask.hpp"

namespace residual::cuda {
namespace {

constexpr int kTilesInPart = 64;

/// This is much of a batch's time, so it takes two words at once. The totals stay below 2^60.
Sums decode_whole_words(TileWords from, Sums* tiles, Sums* end) {
  using TwoWords [[gnu::vector_size(16)]] = std::uint64_t;
  static_assert(kSquares == kAbs + 1);
  std::uint64_t count = 0;
  std::int64_t sum = 0;
  TwoWords abs_and_squares = {};
#pragma GCC unroll 4
  for (; tiles != end; ++tiles) {
    Sums& tile = *tiles;
    __builtin_prefetch(from.words + from.ahead);
    TwoWords both;
    std::memcpy(&both, from.words + kAbs, sizeof both);
    both &= kValueMask;
    // The stamps cancel.
    sum += tile.sum = static_cast<std::int64_t>(from.words[kPositive] - from.words[kAbs]);
    count += tile.count = *from.counts++;
    tile.sum_abs = both[0];
    tile.sum_sq = both[1];
    tile.saturated = false;
    abs_and_squares += both;
    from.words += from.step;
  }
  return {count, sum, abs_and_squares[0], abs_and_squares[1]};
}

Sums decode_split_words(TileWords from, Sums* tiles, Sums* end) {
  const auto whole = [&](Quantity quantity) {
    return (from.words[2 * quantity] & kValueMask) +
           (__uint128_t{from.words[2 * quantity + 1] & kValueMask} << 32);
  };
  Sums total;
  for (; tiles != end; ++tiles) {
    Sums& tile = *tiles;
    const __uint128_t squares = whole(kSquares);
    tile = {*from.counts++, static_cast<std::int64_t>(whole(kPositive) - whole(kAbs)),
            static_cast<std::uint64_t>(whole(kAbs)),
            static_cast<std::uint64_t>(std::min<__uint128_t>(squares, UINT64_MAX)),
            squares > UINT64_MAX};
    total += tile;
    from.words += from.step;
  }
  return total;
}

}  // namespace

int count_words_per_quantity(std::int64_t residuals, std::int64_t peak) {
  return __uint128_t{1} * residuals * peak * (peak + 1) <= kValueMask ? 1 : 2;
}

Sums decode_sums(const TileWords& from, int words_per_quantity, Sums* tiles, Sums* end) {
  return (words_per_quantity == 1 ? decode_whole_words : decode_split_words)(from, tiles, end);
}

void Results::expect(const Context& context, CUstream stream, const Bank& bank, std::int64_t peak,
                     int frames, SumsLaunch& launch) {
  const auto same_tiles = [](const Axis& a, const Axis& b) {
    return a.extent == b.extent && a.tiles.value == b.tiles.value;
  };
  if (!bank_ || !bank_->is(bank) || !same_tiles(x_, launch.layout.x) ||
      !same_tiles(y_, launch.layout.y)) {
    bank_ = bank;
    x_ = launch.layout.x;
    y_ = launch.layout.y;
    count_residuals();
  }
  const auto longest = [](const Axis& axis) {
    return std::int64_t{axis.patch} * axis.patches.value;
  };
  words_per_quantity_ =
      count_words_per_quantity(longest(launch.layout.x) * longest(launch.layout.y), peak);
  frames_ = frames;
  tile_sums_ = launch.layout.tile_sums;
  launch.block_sums = launch.layout.tiles_across * tile_sums_;
  launch.words_per_quantity = words_per_quantity_;
  launch.sums = words_.expect(context, stream, frames, tiles() * tile_words());
}

int Results::parts() const {
  return (tiles() + kTilesInPart - 1) / kTilesInPart;
}

Span Results::tiles_of(int part) const {
  return Span{part * kTilesInPart, (part + 1) * kTilesInPart}.within({0, tiles()});
}

bool Results::has_part(int frame, int part) {
  return words_.arrived(frame, tiles_of(part).end * tile_words());
}

void Results::take(int frame, int part, const Mask* mask, Outcome& outcome) const {
  const std::size_t filters = bank_->size();
  const int sum_words = kTileQuantities * words_per_quantity_;
  const bool compared = tile_sums_ > static_cast<int>(filters);
  outcome.sums.resize(filters);
  outcome.evidence.changes.resize(compared ? filters : 0);

  const Span span = tiles_of(part);
  const bool last = frame + 1 == frames_ && span.end == tiles();
  TileWords from = {words_.of_frame(frame) + span.begin * tile_words(), tile_words(), nullptr,
                    last ? 0 : span.size() * tile_words()};
  const auto decode_next = [&](FilterSums& sums) {
    sums.tiles.resize(tiles());
    if (part == 0) sums.total = {};
    sums.total += decode_sums(from, words_per_quantity_, sums.tiles.data() + span.begin,
                              sums.tiles.data() + span.end);
    from.words += sum_words;
  };
  for (std::size_t i = 0; i < filters; ++i) {
    from.counts = (mask != nullptr ? mask->residuals_left(i) : &counts_[i * tiles()]) + span.begin;
    decode_next(outcome.sums[i]);
    if (compared) decode_next(outcome.evidence.changes[i]);
  }
}

void Results::count_residuals() {
  counts_.clear();
  for (const Filter& filter : bank_->filters()) {
    for (int row = 0; row < y_.tiles.value; ++row) {
      const int down = tile_windows(y_.extent, y_.tiles.value, row, filter.rows()).size();
      for (int col = 0; col < x_.tiles.value; ++col) {
        counts_.push_back(down *
                          tile_windows(x_.extent, x_.tiles.value, col, filter.cols()).size());
      }
    }
  }
}

}  // namespace residual::cuda
