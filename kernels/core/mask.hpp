#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "core/analysis.hpp"
#include "core/plane.hpp"

namespace residual {

/// The samples of a region that are ignored, one bit each, and the counts that follow from that.
/// It never changes. Positions are in samples, from the region's corner.
class Mask {
 public:
  /// Each row starts with this many clear bits, and ends with at least twice as many.
  static constexpr int kMargin = 32;

  /// For the analysis's shapes, bank and grid, on frames like this one.
  Mask(const Analysis& analysis, const FrameView& frame, const Plane& plane);

  bool is_for(const Analysis& analysis, const FrameView& frame, const Plane& plane) const;

  const Rect& region() const { return region_; }
  int width() const { return region_.width; }
  int height() const { return region_.height; }

  /// The 32 samples from `x` on, with the first in the lowest bit.
  std::uint32_t bits_at(int x, int y) const {
    const int bit = kMargin + x;
    std::uint64_t word = 0;
    std::memcpy(&word, bytes() + std::size_t{1} * y * row_bytes() + bit / 8, sizeof word);
    return static_cast<std::uint32_t>(word >> bit % 8);
  }

  bool ignores(int x, int y) const { return (bits_at(x, y) & 1) != 0; }

  /// How many samples of an area inside the region are ignored.
  int count(const Rect& area) const;

  /// The first sample of the row, from `x` on, that is `ignored` or not; or else the width.
  int find(bool ignored, int x, int y) const;

  /// How many residuals of one of the bank's filters are left in each tile.
  const std::uint32_t* residuals_left(std::size_t filter) const {
    return &residuals_left_[filter * grid_.tiles()];
  }

  /// For each of the thumbnail's cells, whether any of its samples is ignored.
  const std::vector<bool>& touched_cells() const { return touched_cells_; }

  /// The bits, for a GPU. A row is a multiple of 16 bytes.
  const std::uint8_t* bytes() const { return reinterpret_cast<const std::uint8_t*>(words_.data()); }
  int row_bytes() const { return row_words_ * static_cast<int>(sizeof(std::uint64_t)); }

 private:
  void draw_shapes();
  void find_ignored_spans();
  void count_residuals();
  void find_touched_cells();

  Shapes shapes_;
  Bank bank_;
  Grid grid_;
  Rect frame_;
  Rect region_;
  int pixels_per_sample_;  ///< Along each side.

  int row_words_;
  std::vector<std::uint64_t> words_;
  std::vector<Span> ignored_spans_;  ///< For each row, from its first ignored sample to its last.
  std::vector<std::uint32_t> residuals_left_;
  std::vector<bool> touched_cells_;
};

}  // namespace residual
