#include "meta/result.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

using residual::gst::Measurement;
using residual::gst::measurement_of;
using residual::gst::SharedMeasurement;

G_DEFINE_TYPE(GstResidualResult, gst_residual_result, G_TYPE_OBJECT)

namespace {

enum Property { kRecord = 1, kRecordWithTiles };

void get_property(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
  const auto flags = id == kRecord ? GST_RESIDUAL_RECORD_DEFAULT : GST_RESIDUAL_RECORD_TILES;
  g_value_take_string(value, gst_residual_result_to_json(GST_RESIDUAL_RESULT(object), flags));
}

/// Makes `gst-launch-1.0 -m` and the debug log show the record.
void transform_to_string(const GValue* from, GValue* to) {
  if (gpointer result = g_value_get_object(from)) get_property(G_OBJECT(result), kRecord, to, {});
}

void finalize(GObject* object) {
  GstResidualResult* self = GST_RESIDUAL_RESULT(object);
  self->measurement.~SharedMeasurement();
  g_strfreev(self->alarms);
  G_OBJECT_CLASS(gst_residual_result_parent_class)->finalize(object);
}

bool has_filter(GstResidualResult* result, gint filter) {
  return filter >= 0 && filter < gst_residual_result_get_n_filters(result);
}

bool has_tile(GstResidualResult* result, gint tile) {
  const GstResidualInfo* info = gst_residual_result_get_info(result);
  return info != nullptr && tile >= GST_RESIDUAL_ALL_TILES &&
         tile < info->grid_columns * info->grid_rows;
}

bool has_object(GstResidualResult* result, gint object) {
  return object >= 0 && object < gst_residual_result_get_n_objects(result);
}

GstResidualSums to_public(const residual::Sums& sums) {
  return {sums.count, sums.sum, sums.sum_abs, sums.sum_sq, sums.saturated, {}};
}

GstResidualSums sums_in(const residual::FilterSums& all, gint tile) {
  return to_public(tile == GST_RESIDUAL_ALL_TILES ? all.total : all.tiles[tile]);
}

bool find_measure(const std::vector<residual::Measure>& measures, const char* name, double* value) {
  for (const residual::Measure& measure : measures) {
    if (std::strcmp(measure.name, name) != 0) continue;
    *value = measure.value;
    return true;
  }
  return false;
}

}  // namespace

static void gst_residual_result_class_init(GstResidualResultClass* klass) {
  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  g_object_class_install_property(
      object_class, kRecord,
      g_param_spec_string("record", "Record", "The record as JSON", nullptr, G_PARAM_READABLE));
  g_object_class_install_property(
      object_class, kRecordWithTiles,
      g_param_spec_string("record-with-tiles", "Record with tiles",
                          "The record as JSON, with every tile's sums", nullptr, G_PARAM_READABLE));
  g_value_register_transform_func(G_TYPE_FROM_CLASS(klass), G_TYPE_STRING, transform_to_string);
}

static void gst_residual_result_init(GstResidualResult* self) {
  new (&self->measurement) SharedMeasurement();
}

const GstResidualInfo* gst_residual_result_get_info(GstResidualResult* result) {
  g_return_val_if_fail(GST_IS_RESIDUAL_RESULT(result), nullptr);
  return &measurement_of(result).info;
}

gboolean gst_residual_result_get_source(GstResidualResult* result, guint* source) {
  g_return_val_if_fail(GST_IS_RESIDUAL_RESULT(result) && source != nullptr, FALSE);
  const std::optional<residual::gst::Source>& batched = measurement_of(result).source;
  if (batched) *source = batched->pad;
  return batched.has_value();
}

gint gst_residual_result_get_n_filters(GstResidualResult* result) {
  g_return_val_if_fail(GST_IS_RESIDUAL_RESULT(result), 0);
  return static_cast<gint>(measurement_of(result).bank.size());
}

const gchar* gst_residual_result_get_filter_name(GstResidualResult* result, gint filter) {
  g_return_val_if_fail(has_filter(result, filter), nullptr);
  return measurement_of(result).bank.filters()[filter].name().c_str();
}

gint gst_residual_result_find_filter(GstResidualResult* result, const gchar* name) {
  for (gint filter = 0; has_filter(result, filter); ++filter) {
    if (g_strcmp0(gst_residual_result_get_filter_name(result, filter), name) == 0) return filter;
  }
  return -1;
}

GstResidualSums gst_residual_result_get_sums(GstResidualResult* result, gint filter, gint tile) {
  g_return_val_if_fail(has_filter(result, filter) && has_tile(result, tile), GstResidualSums{});
  return sums_in(measurement_of(result).sums[filter], tile);
}

gboolean gst_residual_result_get_change(GstResidualResult* result, gint filter, gint tile,
                                        GstResidualSums* change) {
  g_return_val_if_fail(has_filter(result, filter) && has_tile(result, tile), FALSE);
  g_return_val_if_fail(change != nullptr, FALSE);
  const std::vector<residual::FilterSums>& changes = measurement_of(result).evidence.changes;
  if (changes.empty()) return FALSE;
  *change = sums_in(changes[filter], tile);
  return TRUE;
}

gboolean gst_residual_result_get_histogram(GstResidualResult* result,
                                           GstResidualHistogram* histogram) {
  g_return_val_if_fail(GST_IS_RESIDUAL_RESULT(result) && histogram != nullptr, FALSE);
  const std::optional<residual::Histogram>& counted = measurement_of(result).evidence.histogram;
  if (!counted) return FALSE;
  *histogram = {counted->count, counted->min, counted->max, {}, {}};
  std::copy(counted->bins.begin(), counted->bins.end(), histogram->bins);
  return TRUE;
}

const gfloat* gst_residual_result_get_features(GstResidualResult* result, gsize* count) {
  g_return_val_if_fail(GST_IS_RESIDUAL_RESULT(result) && count != nullptr, nullptr);
  const std::vector<float>& features = measurement_of(result).features;
  *count = features.size();
  return features.empty() ? nullptr : features.data();
}

const gchar* const* gst_residual_measure_names() {
  static const std::vector<const char*> terminated = [] {
    std::vector<const char*> names = residual::all_measure_names();
    names.push_back(nullptr);
    return names;
  }();
  return terminated.data();
}

gboolean gst_residual_result_get_measure(GstResidualResult* result, const gchar* name, gint tile,
                                         gdouble* value) {
  g_return_val_if_fail(has_tile(result, tile) && name != nullptr && value != nullptr, FALSE);
  const Measurement& measured = measurement_of(result);
  const auto part = tile == GST_RESIDUAL_ALL_TILES ? std::nullopt : std::optional(tile);
  return find_measure(residual::all_measures(measured.bank, measured.sums, measured.evidence, part),
                      name, value);
}

gint gst_residual_result_get_n_objects(GstResidualResult* result) {
  g_return_val_if_fail(GST_IS_RESIDUAL_RESULT(result), 0);
  const auto& objects = measurement_of(result).objects;
  return objects ? static_cast<gint>(objects->measured.size()) : 0;
}

const GstResidualObject* gst_residual_result_get_object(GstResidualResult* result, gint object) {
  g_return_val_if_fail(has_object(result, object), nullptr);
  return &measurement_of(result).objects.value().measured[object].info;
}

GstResidualSums gst_residual_result_get_object_sums(GstResidualResult* result, gint object,
                                                    gint filter) {
  g_return_val_if_fail(has_object(result, object) && has_filter(result, filter), GstResidualSums{});
  return to_public(measurement_of(result).object_sums(object, filter));
}

gboolean gst_residual_result_get_object_measure(GstResidualResult* result, gint object,
                                                const gchar* name, gdouble* value) {
  g_return_val_if_fail(has_object(result, object) && name != nullptr && value != nullptr, FALSE);
  return find_measure(measurement_of(result).object_measures(object), name, value);
}

const gchar* gst_residual_health_get_name(GstResidualHealthState health) {
  static constexpr const char* kNames[] = {nullptr, "learning", "ok", "alarm", "unknown"};
  g_return_val_if_fail(static_cast<gsize>(health) < G_N_ELEMENTS(kNames), nullptr);
  return kNames[health];
}

GstResidualHealthState gst_residual_result_get_health(GstResidualResult* result) {
  g_return_val_if_fail(GST_IS_RESIDUAL_RESULT(result), GST_RESIDUAL_HEALTH_NONE);
  return result->health;
}

const gchar* const* gst_residual_result_get_alarms(GstResidualResult* result) {
  static constexpr const gchar* kNone[] = {nullptr};
  g_return_val_if_fail(GST_IS_RESIDUAL_RESULT(result), kNone);
  return result->alarms != nullptr ? result->alarms : kNone;
}
