#include "image/element.hpp"

#include "common/request_text.hpp"
#include "elements.hpp"

namespace residual::gst {
namespace {

void parse_one_filter(ImageSettings& settings) {
  settings.request.bank = parse_filters(settings.filters);
  if (const std::size_t count = settings.request.bank.size(); count != 1) {
    throw Error("a picture shows one filter, and this names " + std::to_string(count));
  }
}

Properties<ImageSettings> make_image_properties() {
  using P = Property<ImageSettings>;
  constexpr double kLimit = 65536;
  Properties<ImageSettings> all = {
      P::text("filter", &ImageSettings::filters, "kv", parse_one_filter,
              "One preset, or named taps as in \"mine: [[1,0],[0,-2]]\""),
      P::real("gain", &ImageSettings::gain, -kLimit, kLimit, 1,
              "For GRAY8, what each residual is multiplied by"),
      P::real("offset", &ImageSettings::offset, -kLimit, kLimit, 128,
              "For GRAY8, the sample that shows a residual of 0")};
  const gchar* const shared[] = {"roi",       "backend",   "memory",     "device-id", "channel",
                                 "bit-depth", "bit-shift", "nvmm-cache", nullptr};
  for (const Property<Settings>& property : make_properties()) {
    if (g_strv_contains(shared, property.spec->name)) {
      all.push_back({property.spec, property.set, property.get});
    } else {
      g_param_spec_unref(g_param_spec_ref_sink(property.spec));
    }
  }
  return all;
}

const Properties<ImageSettings>& properties() {
  static const Properties<ImageSettings> all = make_image_properties();
  return all;
}

void init_class(GstElementClass* klass) {
  set_metadata(klass, "Residual picture", "Filter/Effect/Video",
               "Outputs one filter's residual as a grey picture");
  install_properties(klass, properties());
  const Ref<GstCaps> output(gst_caps_from_string(GST_VIDEO_CAPS_MAKE("{GRAY8, GRAY16_LE}")));
  add_pad_template(klass, GST_PAD_SINK, importable_caps().get());
  add_pad_template(klass, GST_PAD_SRC, output.get());
}

constexpr ElementType kType = {"GstResidualImage", gst_element_get_type, init_class,
                               create<ImageElement>};

}  // namespace

ImageElement::ImageElement(GstElement* element)
    : ElementWith(element, properties()),
      sink(add_pad(element, "sink")),
      source(add_pad(element, "src")) {
  set_image_pad_functions(sink);
}

void ImageElement::start() {
  intake.emplace(element(), settings());
}

void ImageElement::stop() noexcept {
  intake.reset();
  matrix = {};
  check_changes_with(nullptr);
}

}  // namespace residual::gst

GST_ELEMENT_REGISTER_DEFINE(residualimage, "residualimage", GST_RANK_NONE,
                            register_type(residual::gst::kType))
