#pragma once

// What a session is asked for, and what it gives. Neither is installed, so both can grow.

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/shapes.hpp"
#include "residual/srm.hpp"
#include "residual/sums.hpp"

namespace residual {

/// One read of a frame, for one kind of result.
enum class Pass {
  Sums,    ///< Outcome::sums, Outcome::evidence and Outcome::boxes.
  Matrix,  ///< Outcome::matrix, of the bank's only filter.
  Srm,     ///< Outcome::features. Of the request, only `roi` counts.
};
inline constexpr int kPasses = 3;

/// In all the frames of a batch together.
inline constexpr std::size_t kMaxBoxes = 1024;

/// What Pass::Sums can give besides the sums. Each fills its part of Evidence.
struct Extras {
  bool temporal = false;
  bool histogram = false;
  bool thumbnail = false;

  bool any() const { return temporal || histogram || thumbnail; }

  Extras operator|(Extras other) const {
    return {temporal || other.temporal, histogram || other.histogram, thumbnail || other.thumbnail};
  }
  bool operator==(Extras other) const {
    return temporal == other.temporal && histogram == other.histogram &&
           thumbnail == other.thumbnail;
  }
};

/// What to compute.
struct Analysis {
  Request request;
  Pass pass = Pass::Sums;
  Extras extras = {};
  Shapes ignore = nullptr;  ///< For Pass::Sums.
  /// Pass::Srm needs it. If Pass::Sums has it, that pass follows, and the outcome has both results.
  std::optional<SrmModel> model = std::nullopt;

  bool wants_evidence() const { return pass == Pass::Sums && (ignore || extras.any()); }
};

/// The samples that stand for black and for white.
struct Levels {
  int black = 0;
  int white = 0;

  /// The limited range is video's 16 to 235, at any depth.
  static Levels of(int depth, bool limited) {
    return limited ? Levels{(16 << depth) >> 8, (235 << depth) >> 8} : Levels{0, (1 << depth) - 1};
  }

  bool operator==(Levels other) const { return black == other.black && white == other.white; }
};

/// Of the region's samples that are not ignored.
struct Histogram {
  static constexpr int kBins = 256;

  std::array<std::uint32_t, kBins> bins = {};  ///< By a sample's top 8 bits.
  std::uint32_t count = 0;
  int min = 0;  ///< Both are 0 if `count` is.
  int max = 0;
  std::uint32_t dark = 0;    ///< At or below black.
  std::uint32_t bright = 0;  ///< At or above white.

  bool operator==(const Histogram& other) const {
    return bins == other.bins && count == other.count && min == other.min && max == other.max &&
           dark == other.dark && bright == other.bright;
  }
};

/// A small picture of the region, which is cut into cells as a grid cuts it into tiles.
struct Thumbnail {
  static constexpr Grid kLargest = {256, 144};

  Grid cells = {0, 0};
  /// Each cell's mean, row by row, scaled to 16 bits and rounded down. Ignored samples count too.
  std::vector<std::uint16_t> means;

  /// A cell has at least one sample.
  static Grid cells_for(const Rect& region) {
    return {std::min(kLargest.cols, region.width), std::min(kLargest.rows, region.height)};
  }
};

class Mask;

/// What was seen in a frame besides its sums. Each part is empty unless it was asked for.
struct Evidence {
  /// Each filter's sums of r(this frame) - r(the previous one), if there is one to compare with.
  std::vector<FilterSums> changes;
  std::optional<Histogram> histogram;
  Thumbnail thumbnail;
  std::shared_ptr<const Mask> mask;  ///< The samples that were ignored.
};

/// One frame's results. Those of other passes are left as they were.
struct Outcome {
  std::vector<FilterSums> sums;  ///< In the bank's order.
  Evidence evidence;
  std::vector<Sums> boxes;  ///< Box by box, and for each in the bank's order.
  ResidualMatrix matrix;
  std::vector<float> features;
  std::uint64_t copied_bytes = 0;  ///< Frame bytes that were copied on the way to the kernel.
};

}  // namespace residual
