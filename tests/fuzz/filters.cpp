#include <algorithm>

#include "common/request_text.hpp"
#include "fuzz/target.hpp"
#include "residual/limits.hpp"

namespace residual::fuzz {
namespace {

void check_limits(const Filter& filter) {
  // A name goes into C strings and JSON. With a length, this refuses a NUL too.
  g_assert_true(g_utf8_validate_len(filter.name().data(), filter.name().size(), nullptr));
  g_assert_cmpint(std::min(filter.rows(), filter.cols()), >=, 1);
  g_assert_cmpint(std::max(filter.rows(), filter.cols()), <=, kMaxFilterSide);
  int weight = 0;
  for (int row = 0; row < filter.rows(); ++row) {
    for (int col = 0; col < filter.cols(); ++col) weight += std::abs(filter.tap(row, col));
  }
  g_assert_cmpint(weight, <=, kMaxFilterWeight);
}

std::string to_text(const Filter& filter) {
  std::string text = "{? \"";
  for (const char* at = filter.name().c_str(); *at != '\0'; at = g_utf8_next_char(at)) {
    char escaped[sizeof "\\U0010FFFF"];
    g_snprintf(escaped, sizeof escaped, "\\U%08X", g_utf8_get_char(at));
    text += escaped;
  }
  text += "\" : [";
  for (int row = 0; row < filter.rows(); ++row) {
    text += '[';
    for (int col = 0; col < filter.cols(); ++col) {
      text += std::to_string(filter.tap(row, col)) + ',';
    }
    text += "],";
  }
  return text + "]}";
}

}  // namespace

void try_input(const std::string& input) {
  const auto bank = unless_refused<Error>([&] { return gst::parse_filters(input); });
  if (!bank) return;
  g_assert_cmpuint(bank->size(), >=, 1);
  g_assert_cmpuint(bank->size(), <=, kMaxFilters);
  for (const Filter& filter : bank->filters()) check_limits(filter);

  const Filter& last = bank->filters().back();
  if (last.name().size() > 4096) return;  // Escaped, it would be past the limit on the text.
  const Bank again = gst::parse_filters(to_text(last));
  g_assert_cmpuint(again.size(), ==, 1);
  g_assert_true(again.filters()[0].name() == last.name() && again.filters()[0].same_taps(last));
}

}  // namespace residual::fuzz
