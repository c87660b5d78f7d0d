#include "common/request_text.hpp"

#include <glib.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <vector>

#include "residual/limits.hpp"

namespace residual::gst {
namespace {

constexpr std::size_t kMaxTextKiB = 64;
constexpr std::size_t kMaxExpandedMiB = 1;
constexpr int kMaxLevels = 32;
constexpr const char* kExample = "as in \"kv, mine: [[1,0],[0,-2]]\"";

bool has_nul(const std::string& text) {
  return text.find('\0') != std::string::npos;
}

std::optional<gint64> to_integer(std::string text, gint64 low, gint64 high) {
  gint64 value = 0;
  if (has_nul(text)) return std::nullopt;
  if (!g_ascii_string_to_signed(g_strstrip(text.data()), 10, low, high, &value, nullptr)) return {};
  return value;
}

/// Empty unless the text is exactly `count` integers between separators.
std::vector<int> to_integers(const std::string& text, const char* separators, int count) {
  g_auto(GStrv) parts = g_strsplit_set(text.c_str(), separators, count + 1);
  if (static_cast<int>(g_strv_length(parts)) != count || has_nul(text)) return {};
  std::vector<int> values;
  for (int i = 0; i < count; ++i) {
    const auto value = to_integer(parts[i], G_MININT, G_MAXINT);
    if (!value) return {};
    values.push_back(static_cast<int>(*value));
  }
  return values;
}

[[noreturn]] void refuse_depth() {
  throw Error("the text is nested past the limit of " + std::to_string(kMaxLevels) + " levels");
}

/// Follows aliases, and stops as soon as a limit is passed.
void check_expansion(const YAML::Node& node, int level, std::size_t& bytes) {
  if (level > kMaxLevels) refuse_depth();
  bytes += 2 + node.Scalar().size();
  if (bytes > kMaxExpandedMiB << 20) {
    throw Error("its aliases expand past the limit of " + std::to_string(kMaxExpandedMiB) + " MiB");
  }
  for (const auto& child : node) {
    if (node.IsMap()) check_expansion(child.first, level + 1, bytes);
    check_expansion(node.IsMap() ? child.second : child, level + 1, bytes);
  }
}

YAML::Node load_items(const std::string& text) {
  if (text.size() > kMaxTextKiB << 10) {
    throw Error("the text is longer than the limit of " + std::to_string(kMaxTextKiB) + " KiB");
  }
  // Only if the text does not close the list early is the second key found where it is put here.
  // LoadAll() cannot tell that instead: after a stray comma it finds empty documents for ever.
  const std::string before_end = "{items: [" + text + "\n], ";
  YAML::Node map;
  try {
    map = YAML::Load(before_end + "end: }");
  } catch (const YAML::DeepRecursion&) {
    refuse_depth();
  } catch (const YAML::Exception& error) {
    throw Error(error.msg + "; expected the items of a YAML list, " + kExample);
  }
  if (map.size() != 2 ||
      std::next(map.begin())->first.Mark().pos != static_cast<int>(before_end.size())) {
    throw Error(std::string("expected the items of one YAML list, ") + kExample);
  }
  const YAML::Node items = map.begin()->second;
  std::size_t bytes = 0;
  check_expansion(items, 0, bytes);
  const bool bracketed = items.size() == 1 && items[0].IsSequence();
  return bracketed ? items[0] : items;
}

Filter to_filter(const std::string& name, const YAML::Node& rows) {
  // Valid text can spell an invalid name, with an escape such as "\0".
  if (!g_utf8_validate_len(name.data(), name.size(), nullptr)) {
    throw Error("a filter's name must be UTF-8 text without a NUL");
  }
  const std::string shape = "filter '" + name + "' must be a list of rows of integers, " + kExample;
  if (!rows.IsSequence()) throw Error(shape);
  Filter::Matrix taps;
  for (const YAML::Node& row : rows) {
    if (!row.IsSequence()) throw Error(shape);
    taps.emplace_back();
    for (const YAML::Node& tap : row) {
      if (!tap.IsScalar()) throw Error(shape);
      const auto value = to_integer(tap.Scalar(), G_MININT64, G_MAXINT64);
      if (!value) {
        throw Error("filter '" + name + "' has the tap '" + tap.Scalar() +
                    "', which is not an integer within the limit of " +
                    std::to_string(kMaxFilterWeight));
      }
      taps.back().push_back(*value);
    }
  }
  return {name, taps};
}

}  // namespace

Bank parse_filters(const std::string& text) {
  std::vector<Filter> filters;
  for (const YAML::Node& item : load_items(text)) {
    if (item.IsScalar()) {
      for (Filter& filter : preset(item.Scalar())) filters.push_back(std::move(filter));
    } else if (item.IsMap()) {
      for (const auto& own : item) filters.push_back(to_filter(own.first.Scalar(), own.second));
    } else {
      throw Error(std::string("each item must be a preset, or a name with its taps, ") + kExample);
    }
    if (filters.size() > kMaxFilters) {
      throw Error("there are more filters than the limit of " + std::to_string(kMaxFilters));
    }
  }
  return Bank(std::move(filters));
}

Grid parse_grid(const std::string& text) {
  const std::vector<int> sides = to_integers(text, "xX", 2);
  if (sides.empty()) {
    const std::string most = std::to_string(kMaxGridSide);
    throw Error("expected COLUMNSxROWS, from 1x1 to " + most + "x" + most + ", not '" + text + "'");
  }
  const Grid grid = {sides[0], sides[1]};
  validate(grid);
  return grid;
}

std::optional<Rect> parse_roi(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const std::vector<int> parts = to_integers(text, ",", 4);
  if (parts.empty()) throw Error("expected x,y,width,height in pixels, not '" + text + "'");
  const Rect roi = {parts[0], parts[1], parts[2], parts[3]};
  if (roi.empty()) throw Error("the width and height in '" + text + "' must be at least 1");
  return roi;
}

}  // namespace residual::gst
