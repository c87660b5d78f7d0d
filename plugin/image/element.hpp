#pragma once

#include <optional>

#include "common/element.hpp"
#include "image/renderer.hpp"

namespace residual::gst {

/// Of `residual`'s settings, only those that apply to a picture have a property.
struct ImageSettings : Settings, Tone {};

/// `residualimage`. It is not a GstBaseTransform, since the output's size follows from properties
/// that may change on any frame.
struct ImageElement : ElementWith<ImageSettings> {
  explicit ImageElement(GstElement* element);

  void start() override;
  void stop() noexcept override;

  GstPad* const sink;
  GstPad* const source;

  // For the streaming thread.
  std::optional<Intake> intake;        ///< There whenever the pads are active.
  std::optional<GstVideoInfo> output;  ///< Empty until the current input has been negotiated for.
  ResidualMatrix matrix;
};

/// Makes the sink pad lead buffers, events and queries to the intake.
void set_image_pad_functions(GstPad* sink);

}  // namespace residual::gst
