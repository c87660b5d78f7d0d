#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <tuple>

#include "residual/sums.hpp"

namespace residual {

/// A frame as a rectangle of samples, with Bayer's halving and the region of interest resolved.
/// Sample (y, x) of the plane is in the `sampling.step` bytes at
/// `x * sampling.step` in frame row `first_row + y * row_step`.
struct Plane {
  Sampling sampling;
  int first_row = 0;
  int row_step = 1;
  Rect region;  ///< The samples to filter. If it is empty, both sides are 0.

  /// Where the region's row `y` starts in a linear frame.
  const std::uint8_t* region_row(const FrameView& frame, int y) const {
    return static_cast<const std::uint8_t*>(frame.data) +
           (first_row + (region.y + y) * row_step) * frame.stride + region.x * sampling.step;
  }
};

/// The bytes of a decoded sample.
inline int bytes_per_sample(const Sampling& sampling) {
  return sampling.encoding == Encoding::Word ? 2 : 1;
}

/// The part of `area` inside a frame, or all 0.
inline Rect clip_to_frame(const Rect& area, int width, int height) {
  const auto inside = [](std::int64_t edge, int extent) {
    return static_cast<int>(std::clamp<std::int64_t>(edge, 0, extent));
  };
  const int x = inside(area.x, width);
  const int y = inside(area.y, height);
  const Rect part = {x, y, inside(std::int64_t{area.x} + area.width, width) - x,
                     inside(std::int64_t{area.y} + area.height, height) - y};
  return part.empty() ? Rect{} : part;
}

/// The samples of some pixels that are inside a frame, or all 0.
inline Rect pixels_to_samples(const Rect& pixels, const Sampling& sampling) {
  if (!sampling.mosaic) return pixels;
  const Rect halved = {pixels.x / 2, pixels.y / 2, pixels.width / 2, pixels.height / 2};
  return halved.empty() ? Rect{} : halved;
}

/// The samples inside `roi`, of a frame with that many pixels.
Rect sample_region(const Sampling& sampling, int width, int height, const std::optional<Rect>& roi);

/// Throws Error if the view is malformed or past a limit.
Plane select_plane(const FrameView& frame, const std::optional<Rect>& roi);

inline bool is_on_device(const FrameView& frame) {
  return frame.memory == Memory::Device || frame.memory == Memory::Surface;
}

/// Throws Error if the host cannot read the frame.
void require_host_memory(const FrameView& frame);

/// A half-open range along one axis.
struct Span {
  int begin = 0;
  int end = 0;

  constexpr int size() const { return end > begin ? end - begin : 0; }

  constexpr Span within(Span bounds) const {
    return {begin > bounds.begin ? begin : bounds.begin, end < bounds.end ? end : bounds.end};
  }
};

/// Where the windows start whose anchors lie in tile `tile` of `tiles`, along an axis of `extent`
/// samples, for a filter that is `taps` long.
constexpr Span tile_windows(int extent, int tiles, int tile, int taps) {
  const int anchor = (taps - 1) / 2;
  const Span windows = {tile * extent / tiles - anchor, (tile + 1) * extent / tiles - anchor};
  return windows.within({0, extent - taps + 1});
}

/// The samples of tile `tile` of `tiles`, along an axis of `extent`.
constexpr Span tile_anchors(int extent, int tiles, int tile) {
  return tile_windows(extent, tiles, tile, 1);
}

/// The largest magnitude of a filter's residual or, if `temporal`, of the change in one.
inline std::int64_t peak_of(const Filter& filter, int max_sample, bool temporal) {
  if (!temporal) return filter.peak(max_sample);
  std::int64_t weight = 0;
  for (int row = 0; row < filter.rows(); ++row) {
    for (int col = 0; col < filter.cols(); ++col) weight += std::abs(filter.tap(row, col));
  }
  return weight * max_sample;
}

/// The size of a filter's residual over a region, with both sides 0 if the filter does not fit.
inline Rect residual_extent(const Rect& region, const Filter& filter) {
  const Rect extent = {0, 0, region.width - filter.cols() + 1, region.height - filter.rows() + 1};
  return extent.empty() ? Rect{} : extent;
}

inline void resize(ResidualMatrix& matrix, const Rect& extent) {
  matrix.values.resize(static_cast<std::size_t>(extent.width) * extent.height);
  matrix.width = extent.width;
  matrix.height = extent.height;
}

inline bool operator==(const Rect& a, const Rect& b) {
  return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

inline bool operator==(const Sampling& a, const Sampling& b) {
  const auto fields = [](const Sampling& s) {
    return std::tie(s.encoding, s.step, s.offset, s.rgb, s.depth, s.shift, s.mosaic, s.mosaic_row);
  };
  return fields(a) == fields(b);
}

}  // namespace residual
