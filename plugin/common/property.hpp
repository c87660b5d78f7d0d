#pragma once

#include <gst/gst.h>

#include <functional>
#include <string>
#include <vector>

#include "residual/error.hpp"

namespace residual::gst {

/// The element follows a change from the next frame on.
inline constexpr auto kLive = GParamFlags(G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING);
/// The element reads it on its way from READY to PAUSED.
inline constexpr auto kAtStart = GParamFlags(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY);

/// Live numbers whose element is shown every value. GLib would drop one that is out of range with
/// only a log line, and the element would run on its default.
GParamSpec* int_spec(const char* name, const char* blurb, int low, int high, int initial);
GParamSpec* double_spec(const char* name, const char* blurb, double low, double high,
                        double initial);

/// The value of such a spec. Throws Error if it is outside the limits.
int checked_int(GParamSpec* spec, const GValue* value);
double checked_double(GParamSpec* spec, const GValue* value);

/// Registers an enum once, while a class is initialised. `values` must be static.
GType enum_type(const char* name, const GEnumValue* values);

/// A GObject property, and the part of an element's `Settings` that it stands for.
template <typename Settings>
struct Property {
  GParamSpec* spec;
  std::function<void(Settings&, const GValue*)> set;  ///< Throws Error for a bad value.
  std::function<void(const Settings&, GValue*)> get;

  static Property integer(const char* name, int Settings::*field, int low, int high, int initial,
                          const char* blurb) {
    GParamSpec* limits = int_spec(name, blurb, low, high, initial);
    return {limits,
            [=](Settings& to, const GValue* from) { to.*field = checked_int(limits, from); },
            [=](const Settings& from, GValue* to) { g_value_set_int(to, from.*field); }};
  }

  static Property real(const char* name, double Settings::*field, double low, double high,
                       double initial, const char* blurb) {
    GParamSpec* limits = double_spec(name, blurb, low, high, initial);
    return {limits,
            [=](Settings& to, const GValue* from) { to.*field = checked_double(limits, from); },
            [=](const Settings& from, GValue* to) { g_value_set_double(to, from.*field); }};
  }

  static Property flag(const char* name, bool Settings::*field, bool initial, const char* blurb,
                       GParamFlags flags = kLive) {
    return {g_param_spec_boolean(name, name, blurb, initial, flags),
            [=](Settings& to, const GValue* from) { to.*field = g_value_get_boolean(from); },
            [=](const Settings& from, GValue* to) { g_value_set_boolean(to, from.*field); }};
  }

  template <typename Enum>
  static Property choice(const char* name, Enum Settings::*field, GType type, Enum initial,
                         const char* blurb, GParamFlags flags = kLive) {
    return {g_param_spec_enum(name, name, blurb, type, int(initial), flags),
            [=](Settings& to, const GValue* from) { to.*field = Enum(g_value_get_enum(from)); },
            [=](const Settings& from, GValue* to) { g_value_set_enum(to, int(from.*field)); }};
  }

  /// Null sets `initial`. `parse`, if given, reads the field once it is set.
  static Property text(const char* name, std::string Settings::*field, const char* initial,
                       void (*parse)(Settings&), const char* blurb) {
    return {g_param_spec_string(name, name, blurb, initial, kLive),
            [=](Settings& to, const GValue* from) {
              const char* given = string_or(from, initial != nullptr ? initial : "");
              if (!g_utf8_validate(given, -1, nullptr)) throw Error("the text is not valid UTF-8");
              to.*field = given;
              if (parse != nullptr) parse(to);
            },
            [=](const Settings& from, GValue* to) { set_unless_empty(to, from.*field); }};
  }

  /// A file's name, which need not be UTF-8. It is empty while unset.
  static Property path(const char* name, std::string Settings::*field, const char* blurb) {
    return {g_param_spec_string(name, name, blurb, nullptr, kAtStart),
            [=](Settings& to, const GValue* from) { to.*field = string_or(from, ""); },
            [=](const Settings& from, GValue* to) { set_unless_empty(to, from.*field); }};
  }

 private:
  static const char* string_or(const GValue* value, const char* otherwise) {
    const char* given = g_value_get_string(value);
    return given != nullptr ? given : otherwise;
  }

  static void set_unless_empty(GValue* value, const std::string& string) {
    g_value_set_string(value, string.empty() ? nullptr : string.c_str());
  }
};

template <typename Settings>
using Properties = std::vector<Property<Settings>>;

}  // namespace residual::gst
