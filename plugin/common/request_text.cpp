#include "common/request_text.hpp"

#include <glib.h>

#include <algorithm>
#include <vector>

#include "residual/limits.hpp"
#include "yaml/reader.hpp"

namespace residual::gst {
namespace {

struct YamlValue : yaml::Tree<YamlValue> {};
using YamlKind = YamlValue::Kind;

constexpr std::size_t kMaxTextBytes = 64 << 10;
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

/// The list whose items, with or without their brackets, are `text`.
YamlValue::Pointer read_items(const std::string& text, const char* example) {
  if (text.size() > kMaxTextBytes) throw Error("the text is longer than the limit of 64 KiB");
  const std::string expected = std::string("expected the items of one YAML list, ") + example;
  YamlValue::Pointer list;
  try {
    // The text may end in a comment.
    list = yaml::Reader<YamlValue>::read("[" + text + "\n]", "filters", yaml::Tags::Ignore);
  } catch (const yaml::Error& error) {
    throw Error(error.what() + ("; " + expected));
  }
  if (!list || list->kind != YamlKind::List) throw Error(expected);
  const bool has_brackets = list->items.size() == 1 && list->items[0]->kind == YamlKind::List;
  return has_brackets ? list->items[0] : list;
}

Filter to_filter(const std::string& name, const YamlValue& rows) {
  const std::string shape = "filter '" + name + "' must be a list of rows of integers, " + kExample;
  if (rows.kind != YamlKind::List) throw Error(shape);
  Filter::Matrix taps;
  for (const YamlValue::Pointer& row : rows.items) {
    if (row->kind != YamlKind::List) throw Error(shape);
    taps.emplace_back();
    for (const YamlValue::Pointer& tap : row->items) {
      if (tap->kind != YamlKind::Scalar) throw Error(shape);
      const auto value = to_integer(tap->scalar, G_MININT64, G_MAXINT64);
      if (!value) {
        throw Error("filter '" + name + "' has the tap '" + tap->scalar +
                    "', which is not an integer within the limit of " +
                    std::to_string(kMaxFilterWeight));
      }
      taps.back().push_back(*value);
    }
  }
  return {name, taps};
}

/// Banks of presets overlap, so a filter that comes again counts once.
void add_once(std::vector<Filter>& filters, Filter filter) {
  const auto is_same = [&](const Filter& other) {
    return other.name() == filter.name() && other.same_taps(filter);
  };
  if (std::any_of(filters.begin(), filters.end(), is_same)) return;
  if (filters.size() == kMaxFilters) {
    throw Error("there are more filters than the limit of " + std::to_string(kMaxFilters));
  }
  filters.push_back(std::move(filter));
}

}  // namespace

Bank parse_filters(const std::string& text) {
  std::vector<Filter> filters;
  const YamlValue::Pointer list = read_items(text, kExample);
  for (const YamlValue::Pointer& item : list->items) {
    if (item->kind == YamlKind::Scalar) {
      for (Filter& filter : preset(item->scalar)) add_once(filters, std::move(filter));
    } else if (item->kind == YamlKind::Map) {
      for (const auto& [name, rows] : item->entries) {
        add_once(filters, to_filter(name->scalar, *rows));
      }
    } else {
      throw Error(std::string("each item must be a preset, or a name with its taps, ") + kExample);
    }
  }
  return Bank(std::move(filters));
}

ObjectChoice parse_objects(const std::string& text) {
  constexpr const char* kObjectsExample = "as in \"face, plate\", or else none or all";
  ObjectChoice choice;
  const YamlValue::Pointer list = read_items(text, kObjectsExample);
  for (const YamlValue::Pointer& item : list->items) {
    if (item->kind != YamlKind::Scalar) {
      throw Error(std::string("each item must be the name of a class, ") + kObjectsExample);
    }
    choice.classes.insert(item->scalar);
  }
  choice.all = choice.classes.count("all") > 0;
  if (!choice.all && choice.classes.count("none") == 0) return choice;
  if (choice.classes.size() > 1) throw Error("none and all cannot be in a list with other classes");
  return {choice.all};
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
