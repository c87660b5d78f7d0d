// `objects`, from GstAnalytics.

#include <gst/analytics/analytics.h>

#include "plugin/harness.hpp"
#include "support/catch.hpp"

using namespace residual;
using namespace residual::test;

TEST_CASE("an analytics object is measured, and contains its measures") {
  start_gstreamer();
  const Picture picture = noise_picture("NV12", 64, 48);
  const Ref<GstBuffer> shared = buffer_of(picture);
  GstAnalyticsRelationMeta* meta = gst_buffer_add_analytics_relation_meta(shared.get());
  const auto detect = [&](const char* name, int x) {
    GstAnalyticsODMtd object;
    REQUIRE(gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string(name), x, 4, 20, 30, 1,
                                                   &object));
    return object.id;
  };
  detect("car", 0);
  const guint untracked = detect("face", -5);
  const guint tracked = detect("face", 30);
  GstAnalyticsTrackingMtd track;
  REQUIRE(gst_analytics_relation_meta_add_tracking_mtd(meta, 77, 0, &track));
  REQUIRE(gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, tracked,
                                                   track.id));

  Harness harness("residual backend=cpu objects=face");
  harness.expect(picture);
  const Ref<GstBuffer> buffer = harness.pass(Ref<GstBuffer>(gst_buffer_ref(shared.get())));
  const auto result = result_of(buffer);
  REQUIRE(gst_residual_result_get_n_objects(result.get()) == 2);
  CHECK(gst_residual_result_get_object(result.get(), 0)->id == untracked);
  CHECK(gst_residual_result_get_object(result.get(), 1)->id == 77);
  CHECK(object_sums_of(result, 0) == expected_box_sums(picture, {-5, 4, 20, 30}));
  CHECK(object_sums_of(result, 1) == expected_box_sums(picture, {30, 4, 20, 30}));

  GstAnalyticsClsMtd measures;
  const auto find = [&](const Ref<GstBuffer>& in, GstAnalyticsRelTypes relation) {
    return gst_analytics_relation_meta_get_direct_related(
        gst_buffer_get_analytics_relation_meta(in.get()), tracked, relation,
        gst_analytics_cls_mtd_get_mtd_type(), nullptr, &measures);
  };
  CHECK_FALSE(find(shared, GST_ANALYTICS_REL_TYPE_CONTAIN));
  CHECK_FALSE(find(buffer, GST_ANALYTICS_REL_TYPE_RELATE_TO));
  REQUIRE(find(buffer, GST_ANALYTICS_REL_TYPE_CONTAIN));
  double sharpness = 0;
  REQUIRE(gst_residual_result_get_object_measure(result.get(), 1, "sharpness", &sharpness));
  const gint index =
      gst_analytics_cls_mtd_get_index_by_quark(&measures, g_quark_from_string("sharpness"));
  CHECK(gst_analytics_cls_mtd_get_level(&measures, index) == static_cast<gfloat>(sharpness));
}
