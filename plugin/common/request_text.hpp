#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "residual/filter.hpp"
#include "residual/frame.hpp"

/// The texts of the properties that say what to measure. Each parser throws Error.
namespace residual::gst {

/// The items of a YAML flow list, such as `kv, mine: [[1,0],[0,-2]]`.
Bank parse_filters(const std::string& text);

/// The detected objects that are to be measured.
struct ObjectChoice {
  bool all = false;
  std::set<std::string, std::less<>> classes = {};

  bool any() const { return all || !classes.empty(); }
  bool has(std::string_view name) const { return all || classes.count(name) > 0; }
};

/// `none`, `all`, or classes as the items of a YAML flow list.
ObjectChoice parse_objects(const std::string& text);

/// `COLUMNSxROWS`.
Grid parse_grid(const std::string& text);

/// `x,y,width,height`, or nothing for the whole frame.
std::optional<Rect> parse_roi(const std::string& text);

}  // namespace residual::gst
