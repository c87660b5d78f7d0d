// How a result travels: on a buffer, or on the bus.

#include <string>

#include "meta/result.hpp"

using residual::gst::kResultField;

namespace {

/// The copy shares the result. GStreamer 1.20.3's own transform does too, but leaves the copy's
/// structure tied to the old buffer, so that whether it can be changed depends on that one.
gboolean copy_meta(GstBuffer* destination, GstCustomMeta* meta, GstBuffer* /*source*/, GQuark type,
                   gpointer /*data*/, gpointer /*user_data*/) {
  if (!GST_META_TRANSFORM_IS_COPY(type)) return FALSE;
  GstMeta* added = gst_buffer_add_meta(destination, meta->meta.info, nullptr);
  if (added == nullptr) return FALSE;
  const GstStructure* from = gst_custom_meta_get_structure(meta);
  GstStructure* to = gst_custom_meta_get_structure(reinterpret_cast<GstCustomMeta*>(added));
  for (int index = 0; index < gst_structure_n_fields(from); ++index) {
    const gchar* field = gst_structure_nth_field_name(from, index);
    gst_structure_set_value(to, field, gst_structure_get_value(from, field));
  }
  return TRUE;
}

const GstMetaInfo* meta_info() {
  // With no tags, elements keep it whatever they do to the pixels.
  static const gchar* tags[] = {nullptr};
  static const GstMetaInfo* const info =
      gst_meta_register_custom(GST_RESIDUAL_META_NAME, tags, copy_meta, nullptr, nullptr);
  return info;
}

GstStructure* structure_of(GstResidualMeta* meta) {
  return gst_custom_meta_get_structure(reinterpret_cast<GstCustomMeta*>(meta));
}

GstResidualResult* result_in(const GstStructure* structure) {
  const GValue* value = gst_structure_get_value(structure, kResultField);
  if (!G_VALUE_HOLDS(value, GST_TYPE_RESIDUAL_RESULT)) return nullptr;
  return static_cast<GstResidualResult*>(g_value_get_object(value));
}

/// Bindings can reach only a buffer's first meta of a kind. So that one also holds the results of
/// the others, as `result-2`, `result-3` and so on.
void list_in(GstStructure* first, int number, GstResidualResult* result) {
  const std::string field = kResultField + ("-" + std::to_string(number));
  gst_structure_set(first, field.c_str(), GST_TYPE_RESIDUAL_RESULT, result, nullptr);
}

void set_result(GstBuffer* buffer, GstResidualMeta* meta, GstResidualResult* result) {
  const bool is_new = gst_structure_n_fields(structure_of(meta)) == 0;
  gst_structure_set(structure_of(meta), kResultField, GST_TYPE_RESIDUAL_RESULT, result, nullptr);

  gpointer state = nullptr;
  GstResidualMeta* const first = gst_buffer_iterate_residual_meta(buffer, &state);
  gpointer after_first = state;
  int count = 1;
  int number = 1;
  while (GstMeta* other = gst_buffer_iterate_meta_filtered(buffer, &state, meta_info()->api)) {
    ++count;
    if (reinterpret_cast<GstResidualMeta*>(other) == meta) number = count;
  }
  // A batch has many metas, so they are listed anew only if some are empty or were removed.
  if (gst_structure_n_fields(structure_of(first)) == count - (is_new && number > 1 ? 1 : 0)) {
    if (number > 1) list_in(structure_of(first), number, result);
    return;
  }
  number = 1;
  while (GstResidualMeta* other = gst_buffer_iterate_residual_meta(buffer, &after_first)) {
    list_in(structure_of(first), ++number, gst_residual_meta_get_result(other));
  }
}

}  // namespace

GType gst_residual_meta_api_get_type() {
  return meta_info()->api;
}

GstResidualMeta* gst_buffer_get_residual_meta(GstBuffer* buffer) {
  gpointer state = nullptr;
  return gst_buffer_iterate_residual_meta(buffer, &state);
}

GstResidualMeta* gst_buffer_iterate_residual_meta(GstBuffer* buffer, gpointer* state) {
  while (GstMeta* found = gst_buffer_iterate_meta_filtered(buffer, state, meta_info()->api)) {
    // Anyone can add a custom meta by its name alone, and such a one is empty.
    auto* meta = reinterpret_cast<GstResidualMeta*>(found);
    if (gst_residual_meta_get_result(meta) != nullptr) return meta;
  }
  return nullptr;
}

GstResidualMeta* gst_buffer_add_residual_meta(GstBuffer* buffer, GstResidualResult* result) {
  g_return_val_if_fail(gst_buffer_is_writable(buffer) && GST_IS_RESIDUAL_RESULT(result), nullptr);
  auto* meta = reinterpret_cast<GstResidualMeta*>(gst_buffer_add_meta(buffer, meta_info(), {}));
  set_result(buffer, meta, result);
  return meta;
}

GstResidualResult* gst_residual_meta_get_result(GstResidualMeta* meta) {
  g_return_val_if_fail(meta != nullptr, nullptr);
  return result_in(structure_of(meta));
}

void gst_buffer_set_residual_health(GstBuffer* buffer, GstResidualMeta* meta,
                                    GstResidualHealthState health, const gchar* const* alarms) {
  g_return_if_fail(gst_buffer_is_writable(buffer) && meta != nullptr);
  g_return_if_fail(gst_residual_health_get_name(health) != nullptr);
  g_autoptr(GstResidualResult) judged =
      residual::gst::with_health(gst_residual_meta_get_result(meta), health, alarms);
  set_result(buffer, meta, judged);
}

GstResidualResult* gst_residual_message_get_result(GstMessage* message) {
  if (!gst_message_has_name(message, residual::gst::kResultMessage)) return nullptr;
  return result_in(gst_message_get_structure(message));
}

GQuark gst_residual_error_quark() {
  return g_quark_from_static_string("gst-residual-error-quark");
}
