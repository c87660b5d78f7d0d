#include <gst/analytics/analytics.h>

#include "objects/detection.hpp"

namespace residual::gst {
namespace {

/// A classification is the only list of named numbers that every binding can read. The object
/// "contains" it, as overlays take one that it "relates to" for its label.
void report_to_analytics(const Detection& detection, GstResidualResult* result, int object) {
  std::vector<GQuark> names;
  std::vector<gfloat> values;
  for (const Measure& measure : measurement_of(result).object_measures(object)) {
    names.push_back(g_quark_from_string(measure.name));
    values.push_back(static_cast<gfloat>(measure.value));
  }
  if (names.empty()) return;
  auto* meta = static_cast<GstAnalyticsRelationMeta*>(detection.meta);
  GstAnalyticsClsMtd added;
  if (!gst_analytics_relation_meta_add_cls_mtd(meta, names.size(), values.data(), names.data(),
                                               &added) ||
      !gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_CONTAIN,
                                                detection.entry, added.id)) {
    throw Error("the buffer's GstAnalyticsRelationMeta would not take an object's measures");
  }
}

/// The id of the object's track, or else its own.
guint64 id_of(const GstAnalyticsODMtd& object) {
  GstAnalyticsTrackingMtd track;
  guint64 id = object.id;
  if (gst_analytics_relation_meta_get_direct_related(
          object.meta, object.id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
          gst_analytics_tracking_mtd_get_mtd_type(), nullptr, &track)) {
    gst_analytics_tracking_mtd_get_info(&track, &id, nullptr, nullptr, nullptr);
  }
  return id;
}

}  // namespace

void find_analytics(GstBuffer* buffer, const ObjectChoice& wanted, Detections& found) {
  gpointer meta_position = nullptr;
  while (GstMeta* any = gst_buffer_iterate_meta_filtered(buffer, &meta_position,
                                                         GST_ANALYTICS_RELATION_META_API_TYPE)) {
    auto* meta = reinterpret_cast<GstAnalyticsRelationMeta*>(any);
    gpointer position = nullptr;
    GstAnalyticsODMtd object;
    while (gst_analytics_relation_meta_iterate(meta, &position, gst_analytics_od_mtd_get_mtd_type(),
                                               &object)) {
      const char* name = class_named(gst_analytics_od_mtd_get_obj_type(&object));
      if (!wanted.has(name)) continue;
      Rect box;
      gfloat confidence = 0;
      gst_analytics_od_mtd_get_location(&object, &box.x, &box.y, &box.width, &box.height,
                                        &confidence);
      found.push_back({id_of(object), name, box, report_to_analytics, meta, object.id});
    }
  }
}

}  // namespace residual::gst
