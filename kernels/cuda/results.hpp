#pragma once

#include <cstdint>
#include <optional>

#include "cuda/stamped_words.hpp"

namespace residual::cuda {

/// Where some tiles' words are, and their counts, tile after tile.
struct TileWords {
  const std::uint64_t* words;
  int step;
  const std::uint32_t* counts;
  int ahead;  ///< To the words that will be read next, which are in no cache yet.
};

/// One word or two, for a tile with that many residuals that are no larger than `peak`.
int count_words_per_quantity(std::int64_t residuals, std::int64_t peak);

/// Stores the tiles' sums, and returns their total.
Sums decode_sums(const TileWords& from, int words_per_quantity, Sums* tiles, Sums* end);

/// The sums of one set's frames.
class Results {
 public:
  /// Gets ready for frames whose residuals are no larger than `peak`, and tells the launch where
  /// the words are.
  void expect(const Context& context, CUstream stream, const Bank& bank, std::int64_t peak,
              int frames, SumsLaunch& launch);

  /// Whether all the sums of the first `frames` are there. Then no block still reads those frames.
  bool arrived(int frames) { return words_.arrived(frames, 0); }

  /// A frame is taken in parts of some tiles each, so that decoding one hides fetching the next.
  int parts() const;
  bool has_part(int frame, int part);

  /// Stores a part's sums, and their changes if the frame was compared. `mask` may be null.
  void take(int frame, int part, const Mask* mask, Outcome& outcome) const;

 private:
  int tiles() const { return x_.tiles.value * y_.tiles.value; }
  int tile_words() const { return tile_sums_ * kTileQuantities * words_per_quantity_; }
  Span tiles_of(int part) const;
  void count_residuals();

  StampedWords words_;
  int frames_ = 0;
  int words_per_quantity_ = 0;
  int tile_sums_ = 0;

  std::optional<Bank> bank_;  ///< With the axes' tiles, what `counts_` is for.
  Axis x_;
  Axis y_;
  std::vector<std::uint32_t> counts_;  ///< Each filter's residuals in each tile.
};

}  // namespace residual::cuda
