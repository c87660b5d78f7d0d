#include "measure/element.hpp"

#include "elements.hpp"

namespace residual::gst {
namespace {

/// `stats` follows these.
const Properties<Settings>& properties() {
  static const Properties<Settings> all = make_properties();
  return all;
}

void init_class(GstElementClass* klass) {
  set_metadata(klass, "Residual filter sums", "Filter/Analyzer/Video",
               "Attaches exact filter sums, with brightness, sharpness and noise, to each frame as "
               "GstResidualMeta, and passes the pixels on untouched");
  install_properties(klass, properties());
  g_object_class_install_property(
      G_OBJECT_CLASS(klass), properties().size() + 1,
      g_param_spec_boxed("stats", "stats",
                         "Frames, bytes copied, the back end and route with their reason, and "
                         "latency percentiles in nanoseconds",
                         GST_TYPE_STRUCTURE, G_PARAM_READABLE));
  const Ref<GstCaps> caps = importable_caps();
  add_pad_template(klass, GST_PAD_SINK, caps.get());
  add_pad_template(klass, GST_PAD_SRC, caps.get());
}

constexpr ElementType kType = {"GstResidual", gst_element_get_type, init_class,
                               create<MeasureElement>};

}  // namespace

MeasureElement::MeasureElement(GstElement* element)
    : ElementWith(element, properties()), source(add_measure_pads(element)) {}

void MeasureElement::get_property(guint id, GValue* value) const {
  if (id <= properties().size()) return ElementWith::get_property(id, value);
  g_value_take_boxed(value, stats.to_structure());
}

void MeasureElement::start() {
  stats.reset();
  analyser.emplace(element(), source, stats, settings());
}

void MeasureElement::stop() noexcept {
  analyser.reset();
  check_changes_with(nullptr);
}

}  // namespace residual::gst

GST_ELEMENT_REGISTER_DEFINE(residual, "residual", GST_RANK_NONE,
                            register_type(residual::gst::kType))
