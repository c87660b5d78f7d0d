#include "common/elements.hpp"

#include <algorithm>

namespace residual::runner {
namespace {

Ref<GstElement> sink_reference(GstElement* floating) {
  return Ref<GstElement>(GST_ELEMENT(gst_object_ref_sink(floating)));
}

}  // namespace

Ref<GstElement> make_element(const char* factory) {
  GstElement* element = gst_element_factory_make(factory, nullptr);
  if (element == nullptr) {
    throw std::runtime_error(std::string("GStreamer has no element '") + factory + "'");
  }
  return sink_reference(element);
}

Ref<GstElement> parse_launch(const std::string& text, GstParseContext* context) {
  g_autoptr(GError) error = nullptr;
  GstElement* pipeline =
      gst_parse_launch_full(text.c_str(), context, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline == nullptr) throw std::runtime_error(error != nullptr ? error->message : "empty");
  return sink_reference(pipeline);
}

Ref<GstPad> pad_of(GstElement* element, const char* name) {
  return Ref<GstPad>(gst_element_get_static_pad(element, name));
}

bool has_feature(const GstCaps* caps, const char* feature) {
  return gst_caps_features_contains(gst_caps_get_features(caps, 0), feature);
}

std::vector<Ref<GstElement>> elements_in(GstElement* bin) {
  std::vector<Ref<GstElement>> elements;
  g_autoptr(GstIterator) iterator = gst_bin_iterate_recurse(GST_BIN(bin));
  const auto add = [](const GValue* item, gpointer list) noexcept {
    static_cast<decltype(elements)*>(list)->emplace_back(GST_ELEMENT(g_value_dup_object(item)));
  };
  gst_iterator_foreach(iterator, add, &elements);
  return elements;
}

std::vector<GParamSpec*> own_properties(GstElement* element) {
  guint count = 0;
  g_autofree GParamSpec** all = g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);
  std::vector<GParamSpec*> own;
  std::copy_if(all, all + count, std::back_inserter(own), [&](const GParamSpec* spec) {
    return spec->owner_type == G_OBJECT_TYPE(element) && (spec->flags & G_PARAM_WRITABLE) != 0;
  });
  return own;
}

std::string string_property(GstElement* element, const char* name) {
  gchar* value = nullptr;
  g_object_get(element, name, &value, nullptr);
  return take(value);
}

void set_property(GstElement* element, const std::string& name, const std::string& value) {
  const GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), name.c_str());
  if (G_IS_PARAM_SPEC_STRING(spec)) {  // Deserialising would strip quotes and backslashes.
    g_object_set(element, name.c_str(), value.c_str(), nullptr);
  } else {
    gst_util_set_object_arg(G_OBJECT(element), name.c_str(), value.c_str());
  }
}

std::string describe(GstMessage* message) {
  g_autoptr(GError) error = nullptr;
  gchar* debug = nullptr;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error(message, &error, &debug);
  } else {
    gst_message_parse_warning(message, &error, &debug);
  }
  // The first line of the details is where in GStreamer's source they come from.
  const std::string details = take(debug);
  const auto second_line = details.find('\n');
  if (second_line == std::string::npos) return error->message;
  return error->message + (" (" + details.substr(second_line + 1) + ")");
}

}  // namespace residual::runner
