#pragma once

#include <glib.h>

#include <string>
#include <vector>

/// A second reading of integers between separators, to compare a parser with.
namespace residual::fuzz {

inline const GRegex* integers_pattern(const char* separator, int count) {
  const std::string integer = R"([ \t-\r]*([-+]?[0-9]+)[ \t\n\f\r]*)";
  std::string pattern = "\\A" + integer;
  for (int i = 1; i < count; ++i) pattern += separator + integer;
  return g_regex_new((pattern + "\\z").c_str(), G_REGEX_RAW, {}, nullptr);
}

/// Empty if the text has another form, or a number does not fit an int.
inline std::vector<int> integers_in(const std::string& text, const GRegex* pattern) {
  g_autoptr(GMatchInfo) match = nullptr;
  if (!g_regex_match_full(pattern, text.data(), text.size(), 0, {}, &match, nullptr)) return {};
  std::vector<int> values;
  for (int i = 1; i < g_match_info_get_match_count(match); ++i) {
    g_autofree gchar* digits = g_match_info_fetch(match, i);
    const double value = g_ascii_strtod(digits, nullptr);
    if (value < G_MININT || value > G_MAXINT) return {};
    values.push_back(static_cast<int>(value));
  }
  return values;
}

}  // namespace residual::fuzz
