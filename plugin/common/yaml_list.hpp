#pragma once

#include <string>
#include <vector>

namespace residual::gst {

/// A YAML value, with its aliases expanded.
struct YamlValue {
  enum class Kind { Scalar, List, Map };

  Kind kind = Kind::Scalar;
  std::string scalar;
  std::vector<YamlValue> children;  ///< A map's keys and values alternate.
};

/// The list whose items, without its brackets, are `text`. Throws Error if the text is past a
/// limit, or is anything else, when `example` ends the message.
YamlValue parse_yaml_items(const std::string& text, const std::string& example);

}  // namespace residual::gst
