#include <gst/video/video.h>

#include <algorithm>

#include "objects/detection.hpp"

namespace residual::gst {
namespace {

void report_to_region(const Detection& detection, GstResidualResult* result, int object) {
  const std::vector<Measure> measures = measurement_of(result).object_measures(object);
  GstStructure* parameter = gst_structure_new("residual", kResultField, GST_TYPE_RESIDUAL_RESULT,
                                              result, "object", G_TYPE_INT, object, nullptr);
  for (const Measure& measure : measures) {
    gst_structure_set(parameter, measure.name, G_TYPE_DOUBLE, measure.value, nullptr);
  }
  gst_video_region_of_interest_meta_add_param(
      static_cast<GstVideoRegionOfInterestMeta*>(detection.meta), parameter);
}

/// The fields are unsigned, but detectors also store a box that starts left of the frame in them.
Rect box_of(const GstVideoRegionOfInterestMeta& region) {
  const auto size = [](guint pixels) { return int(std::min<guint>(pixels, G_MAXINT)); };
  return {int(region.x), int(region.y), size(region.w), size(region.h)};
}

}  // namespace

void find_regions(GstBuffer* buffer, const ObjectChoice& wanted, Detections& found) {
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &position, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    auto* region = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
    const char* name = class_named(region->roi_type);
    if (!wanted.has(name)) continue;
    const auto id = region->id >= 0 ? std::optional<guint64>(region->id) : std::nullopt;
    found.push_back({id, name, box_of(*region), report_to_region, region});
  }
}

}  // namespace residual::gst
