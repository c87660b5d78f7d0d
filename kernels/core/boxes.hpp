#pragma once

// Rectangles of a frame that each get their own sums.

#include <memory>

#include "core/mask.hpp"

namespace residual {

/// A frame's boxes, as rectangles of its samples. Each is inside the frame, or all 0.
struct Boxes {
  const Rect* first = nullptr;  ///< They last only while the worker starts.
  std::size_t size = 0;
  std::shared_ptr<const Mask> mask = nullptr;  ///< Of the whole frame, whatever the region is.

  const Rect* begin() const { return first; }
  const Rect* end() const { return first + size; }

  /// Appends how many residuals each filter has in each box.
  void count_residuals(const Bank& bank, std::vector<std::uint32_t>& counts) const {
    for (const Rect& box : *this) {
      const bool masked = mask && mask->count(box) > 0;
      for (const Filter& filter : bank.filters()) {
        Rect anchors = residual_extent(box, filter);
        anchors.x = box.x + filter.anchor_col();
        anchors.y = box.y + filter.anchor_row();
        counts.push_back(anchors.width * anchors.height - (masked ? mask->count(anchors) : 0));
      }
    }
  }
};

}  // namespace residual
