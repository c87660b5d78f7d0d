#include "common/request_text.hpp"

#include <glib.h>

#include <vector>

#include "common/yaml_list.hpp"
#include "residual/limits.hpp"

namespace residual::gst {
namespace {

using Kind = YamlValue::Kind;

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

Filter to_filter(const std::string& name, const YamlValue& rows) {
  // Valid text can spell an invalid name, with an escape such as "\0".
  if (!g_utf8_validate_len(name.data(), name.size(), nullptr)) {
    throw Error("a filter's name must be UTF-8 text without a NUL");
  }
  const std::string shape = "filter '" + name + "' must be a list of rows of integers, " + kExample;
  if (rows.kind != Kind::List) throw Error(shape);
  Filter::Matrix taps;
  for (const YamlValue& row : rows.children) {
    if (row.kind != Kind::List) throw Error(shape);
    taps.emplace_back();
    for (const YamlValue& tap : row.children) {
      if (tap.kind != Kind::Scalar) throw Error(shape);
      const auto value = to_integer(tap.scalar, G_MININT64, G_MAXINT64);
      if (!value) {
        throw Error("filter '" + name + "' has the tap '" + tap.scalar +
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
  const YamlValue list = parse_yaml_items(text, kExample);
  const bool bracketed = list.children.size() == 1 && list.children[0].kind == Kind::List;
  for (const YamlValue& item : (bracketed ? list.children[0] : list).children) {
    if (item.kind == Kind::Scalar) {
      for (Filter& filter : preset(item.scalar)) filters.push_back(std::move(filter));
    } else if (item.kind == Kind::Map) {
      for (std::size_t i = 0; i < item.children.size(); i += 2) {
        filters.push_back(to_filter(item.children[i].scalar, item.children[i + 1]));
      }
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
