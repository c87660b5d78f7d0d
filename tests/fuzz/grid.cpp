#include <algorithm>

#include "common/request_text.hpp"
#include "fuzz/integers.hpp"
#include "fuzz/target.hpp"
#include "residual/limits.hpp"

namespace residual::fuzz {

void try_input(const std::string& input) {
  static const GRegex* const pattern = integers_pattern("[xX]", 2);
  const auto grid = unless_refused<Error>([&] { return gst::parse_grid(input); });
  const std::vector<int> sides = integers_in(input, pattern);
  const bool is_valid = !sides.empty() && std::min(sides[0], sides[1]) >= 1 &&
                        std::max(sides[0], sides[1]) <= kMaxGridSide;
  g_assert_cmpint(grid.has_value(), ==, is_valid);
  if (grid) g_assert_true(sides == std::vector({grid->cols, grid->rows}));
}

}  // namespace residual::fuzz
