// `residualoverlay`: the GStreamer shell around an Overlay.

#include "common/element.hpp"

#include <gst/base/gstbasetransform.h>

#include <atomic>

#include "common/extras_query.hpp"
#include "common/failure.hpp"
#include "common/measure_choice.hpp"
#include "common/result_finder.hpp"
#include "elements.hpp"
#include "overlay/overlay.hpp"

GST_DEBUG_CATEGORY(residualoverlay_debug);
#define GST_CAT_DEFAULT residualoverlay_debug

namespace residual::gst {
namespace {

struct OverlaySettings {
  int measure = 0;  ///< An index into gst_residual_measure_names().
  double opacity = 0;
  BadgePosition badge = {};

  OverlayStyle style() const { return {gst_residual_measure_names()[measure], opacity, badge}; }
};

constexpr GEnumValue kBadgePositions[] = {
    {int(BadgePosition::TopLeft), "Top left", "top-left"},
    {int(BadgePosition::TopCenter), "Top center", "top-center"},
    {int(BadgePosition::TopRight), "Top right", "top-right"},
    {int(BadgePosition::BottomLeft), "Bottom left", "bottom-left"},
    {int(BadgePosition::BottomCenter), "Bottom center", "bottom-center"},
    {int(BadgePosition::BottomRight), "Bottom right", "bottom-right"},
    {}};

const Properties<OverlaySettings>& properties() {
  static const Properties<OverlaySettings> all = {
      Property<OverlaySettings>::choice("measure", &OverlaySettings::measure,
                                        measure_type("GstResidualOverlayMeasure"),
                                        measure_index("sharpness"), "What the heat map shows"),
      Property<OverlaySettings>::real("opacity", &OverlaySettings::opacity, 0, 1, 0.5,
                                      "How strongly the heat map tints the picture"),
      Property<OverlaySettings>::choice(
          "badge-position", &OverlaySettings::badge,
          enum_type("GstResidualOverlayBadgePosition", kBadgePositions), BadgePosition::TopLeft,
          "Where the camera's name and state are drawn")};
  return all;
}

struct OverlayElement : ElementWith<OverlaySettings> {
  explicit OverlayElement(GstElement* element) : ElementWith(element, properties()) {
    request_extras(GST_BASE_TRANSFORM_SINK_PAD(element),
                   [this] { return Extras{is_of_change(settings()->style().measure)}; });
  }

  void start() override { finder.start(); }
  void stop() noexcept override { overlay = {}; }

  std::atomic<bool> reset = false;

  // For the streaming thread.
  Overlay overlay;
  ResultFinder finder{element()};
};

void reset(GstElement* element) {
  state_of<OverlayElement>(element).reset = true;
}

gboolean set_caps(GstBaseTransform* transform, GstCaps* input, GstCaps* /*output*/) {
  auto& self = state_of<OverlayElement>(transform);
  GST_INFO_OBJECT(transform, "input caps %" GST_PTR_FORMAT, input);
  return guarded(self.element(), [&] { self.overlay.set_caps(input); });
}

gboolean sink_event(GstBaseTransform* transform, GstEvent* event) {
  state_of<OverlayElement>(transform).finder.saw(event);
  return GST_BASE_TRANSFORM_CLASS(base_class_of(transform))->sink_event(transform, event);
}

GstFlowReturn transform_ip(GstBaseTransform* transform, GstBuffer* buffer) {
  auto& self = state_of<OverlayElement>(transform);
  const bool drawn = guarded(self.element(), [&] {
    if (self.reset.exchange(false)) self.overlay.forget_peaks();
    const OverlayStyle style = self.settings()->style();
    const auto results = self.finder.results_of_one_camera(buffer);
    if (GstResidualResult* result = result_with(results, style.measure))
      self.overlay.update(result, style);
    self.overlay.apply(buffer, transform->srcpad);
  });
  return drawn ? GST_FLOW_OK : GST_FLOW_ERROR;
}

void init_class(GstElementClass* klass) {
  GST_DEBUG_CATEGORY_INIT(residualoverlay_debug, "residualoverlay", 0, "Residual overlay");
  set_metadata(
      klass, "Residual overlay", "Filter/Editor/Video",
      "Draws a tile heat map, the measures, the best sharpness so far and any alarm on the video");
  install_properties(klass, properties());
  add_action(klass, "reset", reset);
  // It links to anything, so that it can name what to insert instead of failing to link.
  add_pad_template(klass, GST_PAD_SINK, GST_CAPS_ANY);
  add_pad_template(klass, GST_PAD_SRC, GST_CAPS_ANY);

  GstBaseTransformClass* transform = GST_BASE_TRANSFORM_CLASS(klass);
  transform->set_caps = set_caps;
  transform->sink_event = sink_event;
  transform->transform_ip = transform_ip;
}

constexpr ElementType kType = {"GstResidualOverlay", gst_base_transform_get_type, init_class,
                               create<OverlayElement>};

}  // namespace
}  // namespace residual::gst

GST_ELEMENT_REGISTER_DEFINE(residualoverlay, "residualoverlay", GST_RANK_NONE,
                            register_type(residual::gst::kType))
