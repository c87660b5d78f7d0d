#pragma once

#include <optional>

#include "common/element.hpp"
#include "measure/analyser.hpp"
#include "measure/settings.hpp"

namespace residual::gst {

/// `residual`. It is not a GstBaseTransform, which lets a frame out only while another comes in.
struct MeasureElement : ElementWith<Settings> {
  explicit MeasureElement(GstElement* element);

  void get_property(guint id, GValue* value) const override;
  void start() override;
  void stop() noexcept override;

  /// For the streaming thread.
  Analyser& up_to_date_analyser() {
    analyser.value().use(settings());
    return analyser.value();
  }

  GstPad* const source;
  Stats stats;
  std::optional<Analyser> analyser;  ///< There whenever the pads are active.
};

/// Adds the two pads, which lead buffers, events and queries to the analyser. Returns "src".
GstPad* add_measure_pads(GstElement* element);

}  // namespace residual::gst
