#include "measure/settings.hpp"

#include "common/failure.hpp"
#include "measure/shapes_text.hpp"
#include "residual/limits.hpp"
#include "srm/layout.hpp"

namespace residual::gst {
namespace {

constexpr GEnumValue kFeatures[] = {
    {int(FeatureChoice::None), "No features", "none"},
    {int(FeatureChoice::Srm), "The Spatial Rich Model's 34,671", "srm"},
    {int(FeatureChoice::SrmQ1), "Its 12,753 with a quantisation step of 1", "srmq1"},
    {}};

std::string describe_filters() {
  std::string blurb =
      "Presets and named taps, as the items of a YAML list: \"kv, mine: [[1,0],[0,-2]]\". Presets:";
  for (const std::string& name : preset_names()) blurb += " " + name;
  return blurb;
}

}  // namespace

std::optional<SrmModel> Settings::model() const {
  if (features == FeatureChoice::None) return std::nullopt;
  return features == FeatureChoice::Srm ? SrmModel::Srm : SrmModel::SrmQ1;
}

void Settings::check_features(const Sampling& sampling, int width, int height) const {
  if (!model()) return;
  const Rect region = sample_region(sampling, width, height, analysis.request.roi);
  failing_as(GST_RESIDUAL_ERROR_FORMAT, "", [&] { srm::require_fit({sampling, 0, 1, region}); });
}

Properties<Settings> make_properties() {
  using P = Property<Settings>;
  return with_intake_properties<Settings>({
      P::text(
          "filters", &Settings::filters, "camera",
          [](Settings& given) { given.analysis.request.bank = parse_filters(given.filters); },
          describe_filters().c_str()),
      P::text(
          "grid", &Settings::grid, "8x8",
          [](Settings& given) { given.analysis.request.grid = parse_grid(given.grid); },
          "The tiles that the region is split into, as COLUMNSxROWS"),
      P::text(
          "ignore", &Settings::ignore, nullptr,
          [](Settings& given) { given.analysis.ignore = parse_shapes(given.ignore); },
          "Rectangles and polygons to leave out, in pixels or percentages of the frame, as the "
          "items of a YAML list: \"[0,0,40%,6%], [[0,0],[99,0],[0,99]]\""),
      P::flag("temporal", &Settings::temporal, false,
              "Also sum the change in each residual since the previous measured frame"),
      P::flag("histogram", &Settings::histogram, false,
              "Also count the samples in 256 bins, and find the least and the greatest"),
      P::choice("features", &Settings::features, enum_type("GstResidualFeatures", kFeatures),
                FeatureChoice::None, "Also compute these forensic features of the region"),
      P::text(
          "objects", &Settings::objects, "none",
          [](Settings& given) { given.object_choice = parse_objects(given.objects); },
          "Also measure the boxes of detected objects: none, all, or classes as the items of a "
          "YAML list: \"face, plate\""),
      P::text("camera", &Settings::camera, nullptr, nullptr,
              "The label that each result carries (unset: the element's name)"),
      P::flag("require-zero-copy", &Settings::require_zero_copy, false,
              "Fail rather than copy a frame"),
      P::integer("streams", &Settings::streams, 1, kMaxStreams, cuda::kDefaultStreams,
                 "Frames in flight on the GPU"),
      P::integer("every", &Settings::every, 1, G_MAXINT, 1,
                 "Measure every Nth frame of each source. The others pass without a meta"),
      P::flag("post-messages", &Settings::post_messages, false,
              "Also post each result on the bus, in an element message named residual"),
      P::flag("user-meta", &Settings::user_meta, true,
              "Where DeepStream is installed, also attach each result to its frame or object as "
              "JSON in a user meta"),
  });
}

}  // namespace residual::gst
