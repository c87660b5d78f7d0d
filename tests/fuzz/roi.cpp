#include <algorithm>

#include "common/request_text.hpp"
#include "fuzz/integers.hpp"
#include "fuzz/target.hpp"
#include "residual/limits.hpp"

namespace residual::fuzz {

void try_input(const std::string& input) {
  static const GRegex* const pattern = integers_pattern(",", 4);
  const std::optional<Rect> roi =
      unless_refused<Error>([&] { return gst::parse_roi(input); }).value_or(std::nullopt);
  const std::vector<int> parts = integers_in(input, pattern);
  g_assert_cmpint(roi.has_value(), ==, !parts.empty() && std::min(parts[2], parts[3]) >= 1);
  if (!roi) return;
  g_assert_true(parts == std::vector({roi->x, roi->y, roi->width, roi->height}));

  const Rect inside = clip(roi, kMaxFrameSide, kMaxFrameSide);
  g_assert_cmpint(std::min({inside.x, inside.y, inside.width, inside.height}), >=, 0);
  g_assert_cmpint(std::max(inside.x + inside.width, inside.y + inside.height), <=, kMaxFrameSide);
}

}  // namespace residual::fuzz
