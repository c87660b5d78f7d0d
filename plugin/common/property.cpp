#include "common/property.hpp"

#include <tuple>

#include "common/ref.hpp"

namespace residual::gst {
namespace {

template <typename Spec, typename Number>
GParamSpec* unfiltered_spec(GType parent, const char* name, const char* blurb, Number low,
                            Number high, Number initial) {
  const auto class_init = [](gpointer klass, gpointer) {
    G_PARAM_SPEC_CLASS(klass)->value_validate = nullptr;
  };
  static const GType type = g_type_register_static_simple(
      parent, (std::string("GstResidual") + g_type_name(parent)).c_str(), sizeof(GParamSpecClass),
      class_init, sizeof(Spec), nullptr, GTypeFlags(0));
  auto* spec = static_cast<Spec*>(g_param_spec_internal(type, name, name, blurb, kLive));
  std::tie(spec->minimum, spec->maximum, spec->default_value) = std::tie(low, high, initial);
  return G_PARAM_SPEC(spec);
}

void require_within(double number, double low, double high) {
  if (number >= low && number <= high) return;
  const Ref<gchar> why(
      g_strdup_printf("%.10g is outside the limits of %.10g to %.10g", number, low, high));
  throw Error(why.get());
}

}  // namespace

GParamSpec* int_spec(const char* name, const char* blurb, int low, int high, int initial) {
  return unfiltered_spec<GParamSpecInt>(G_TYPE_PARAM_INT, name, blurb, low, high, initial);
}

GParamSpec* double_spec(const char* name, const char* blurb, double low, double high,
                        double initial) {
  return unfiltered_spec<GParamSpecDouble>(G_TYPE_PARAM_DOUBLE, name, blurb, low, high, initial);
}

int checked_int(GParamSpec* spec, const GValue* value) {
  const int number = g_value_get_int(value);
  require_within(number, G_PARAM_SPEC_INT(spec)->minimum, G_PARAM_SPEC_INT(spec)->maximum);
  return number;
}

double checked_double(GParamSpec* spec, const GValue* value) {
  const double number = g_value_get_double(value);
  require_within(number, G_PARAM_SPEC_DOUBLE(spec)->minimum, G_PARAM_SPEC_DOUBLE(spec)->maximum);
  return number;
}

GType enum_type(const char* name, const GEnumValue* values) {
  if (const GType known = g_type_from_name(name)) return known;
  const GType type = g_enum_register_static(name, values);
  gst_type_mark_as_plugin_api(type, GstPluginAPIFlags(0));
  return type;
}

}  // namespace residual::gst
