#pragma once

#include "common/basics.hpp"

/// GStreamer's C API, in the few shapes that the runner uses. Failures are std::runtime_error.
namespace residual::runner {

struct MessageUnref {
  void operator()(GstMessage* message) const { gst_message_unref(message); }
};
using Message = std::unique_ptr<GstMessage, MessageUnref>;

Ref<GstElement> make_element(const char* factory);
Ref<GstElement> parse_launch(const std::string& text, GstParseContext* context = nullptr);
Ref<GstPad> pad_of(GstElement* element, const char* name);

/// Of the first structure.
bool has_feature(const GstCaps* caps, const char* feature);

/// Every element inside a bin, at any depth.
std::vector<Ref<GstElement>> elements_in(GstElement* bin);

/// The writable properties that an element adds to those of its base class.
std::vector<GParamSpec*> own_properties(GstElement* element);

std::string string_property(GstElement* element, const char* name);
void set_property(GstElement* element, const std::string& name, const std::string& value);

/// An error or a warning as one line, with the details that help and without source locations.
std::string describe(GstMessage* message);

}  // namespace residual::runner
