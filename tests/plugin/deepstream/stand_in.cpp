// DeepStream's meta libraries, for machines where NVIDIA's cannot be had. As in those, a copy of a
// buffer copies all of its batch meta, and turns the order of objects and user metas around.

#include <gstnvdsmeta.h>

namespace {

template <typename Meta>
Meta* acquire(NvDsBatchMeta* batch) {
  auto* meta = new Meta{};
  meta->base_meta.batch_meta = batch;
  return meta;
}

void release(NvDsUserMeta* meta) {
  meta->base_meta.release_func(meta, nullptr);
  delete meta;
}

template <typename Meta>
void release_all(GList* list);

void release(NvDsObjectMeta* object) {
  release_all<NvDsUserMeta>(object->obj_user_meta_list);
  delete object;
}

void release(NvDsDisplayMeta* display) {
  for (const NvOSD_TextParams& label : display->text_params) g_free(label.display_text);
  delete display;
}

void release(NvDsFrameMeta* frame) {
  release_all<NvDsObjectMeta>(frame->obj_meta_list);
  release_all<NvDsDisplayMeta>(frame->display_meta_list);
  release_all<NvDsUserMeta>(frame->frame_user_meta_list);
  g_free(const_cast<gchar*>(frame->sensorInfo_meta.sensor_name));
  delete frame;
}

template <typename Meta>
void release_all(GList* list) {
  g_list_free_full(list, [](gpointer meta) { release(static_cast<Meta*>(meta)); });
}

template <typename Meta>
GList* copy_all(GList* list, NvDsBatchMeta* batch);

/// Gives a shallow copy its own of what it points to.
void deepen(NvDsUserMeta& meta) {
  meta.user_meta_data = meta.base_meta.copy_func(&meta, nullptr);
}

void deepen(NvDsObjectMeta& object) {
  object.obj_user_meta_list =
      copy_all<NvDsUserMeta>(object.obj_user_meta_list, object.base_meta.batch_meta);
}

void deepen(NvDsDisplayMeta& display) {
  for (NvOSD_TextParams& label : display.text_params)
    label.display_text = g_strdup(label.display_text);
}

template <typename Meta>
GList* copy_all(GList* list, NvDsBatchMeta* batch) {
  GList* copies = nullptr;
  for (; list != nullptr; list = list->next) {
    auto* copy = new Meta(*static_cast<Meta*>(list->data));
    copy->base_meta.batch_meta = batch;
    deepen(*copy);
    copies = g_list_prepend(copies, copy);
  }
  return copies;
}

gboolean copy_gst_meta(GstBuffer* to, GstMeta* meta, GstBuffer*, GQuark type, gpointer) {
  if (!GST_META_TRANSFORM_IS_COPY(type)) return TRUE;
  const NvDsMeta& from = *reinterpret_cast<NvDsMeta*>(meta);
  NvDsMeta* copy = gst_buffer_add_nvds_meta(to, from.copyfunc(from.meta_data, nullptr), nullptr,
                                            from.copyfunc, from.freefunc);
  copy->meta_type = from.meta_type;
  copy->gst_to_nvds_meta_transform_func = from.gst_to_nvds_meta_transform_func;
  copy->gst_to_nvds_meta_release_func = from.gst_to_nvds_meta_release_func;
  return TRUE;
}

/// An empty buffer with the metas of `from` that are not DeepStream's.
GstBuffer* carrier_for(GstBuffer* from) {
  GstBuffer* carrier = gst_buffer_new();
  GstMetaTransformCopy whole = {FALSE, 0, G_MAXSIZE};
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &position)) {
    if (meta->info->api == nvds_meta_api_get_type()) continue;
    meta->info->transform_func(carrier, meta, from, _gst_meta_transform_copy, &whole);
  }
  return carrier;
}

GstBuffer* carrier_in(gpointer user_meta) {
  return GST_BUFFER_CAST(static_cast<NvDsUserMeta*>(user_meta)->user_meta_data);
}

void add_user_meta(NvDsFrameMeta* frame, int type, gpointer data, NvDsMetaCopyFunc copy,
                   NvDsMetaReleaseFunc release) {
  nvds_add_user_meta_to_frame(
      frame, new NvDsUserMeta{
                 {frame->base_meta.batch_meta, NvDsMetaType(type), nullptr, copy, release}, data});
}

}  // namespace

GType nvds_meta_api_get_type() {
  static const gchar* tags[] = {"nvdsmeta", nullptr};
  static const GType type = gst_meta_api_type_register("NvDsMetaAPI", tags);
  return type;
}

NvDsMeta* gst_buffer_add_nvds_meta(GstBuffer* buffer, gpointer data, gpointer user_data,
                                   NvDsMetaCopyFunc copy, NvDsMetaReleaseFunc release) {
  static const GstMetaInfo* const info = gst_meta_register(
      nvds_meta_api_get_type(), "NvDsMeta", sizeof(NvDsMeta),
      [](GstMeta*, gpointer, GstBuffer*) { return gboolean{TRUE}; },
      [](GstMeta* freed, GstBuffer*) {
        auto* meta = reinterpret_cast<NvDsMeta*>(freed);
        meta->freefunc(meta->meta_data, meta->user_data);
      },
      copy_gst_meta);
  auto* meta = reinterpret_cast<NvDsMeta*>(gst_buffer_add_meta(buffer, info, nullptr));
  *meta = {meta->meta, data, user_data, 0, copy, release, nullptr, nullptr};
  return meta;
}

NvDsBatchMeta* gst_buffer_get_nvds_batch_meta(GstBuffer* buffer) {
  gpointer position = nullptr;
  while (GstMeta* any =
             gst_buffer_iterate_meta_filtered(buffer, &position, nvds_meta_api_get_type())) {
    const auto* meta = reinterpret_cast<NvDsMeta*>(any);
    if (meta->meta_type == NVDS_BATCH_GST_META) return static_cast<NvDsBatchMeta*>(meta->meta_data);
  }
  return nullptr;
}

void nvds_copy_gst_meta_to_frame_meta(GstBuffer* from, NvDsBatchMeta* /*batch*/,
                                      NvDsFrameMeta* frame) {
  gpointer position = nullptr;
  while (GstMeta* any =
             gst_buffer_iterate_meta_filtered(from, &position, nvds_meta_api_get_type())) {
    const auto* meta = reinterpret_cast<NvDsMeta*>(any);
    if (meta->meta_type == NVDS_BATCH_GST_META) continue;
    add_user_meta(frame, meta->meta_type, meta->copyfunc(meta->meta_data, meta->user_data),
                  meta->gst_to_nvds_meta_transform_func, meta->gst_to_nvds_meta_release_func);
  }
  add_user_meta(
      frame, NVDS_BUFFER_GST_AS_FRAME_USER_META, carrier_for(from),
      [](gpointer meta, gpointer) -> gpointer { return carrier_for(carrier_in(meta)); },
      [](gpointer meta, gpointer) { gst_buffer_unref(carrier_in(meta)); });
}

NvDsBatchMeta* nvds_create_batch_meta(guint /*capacity*/) {
  auto* batch = acquire<NvDsBatchMeta>(nullptr);
  batch->base_meta.meta_type = NVDS_BATCH_META;
  g_rec_mutex_init(&batch->meta_mutex);
  return batch;
}

gpointer nvds_batch_meta_copy_func(gpointer batch, gpointer /*user_data*/) {
  const auto* from = static_cast<NvDsBatchMeta*>(batch);
  NvDsBatchMeta* copy = nvds_create_batch_meta(from->max_frames_in_batch);
  copy->max_frames_in_batch = from->max_frames_in_batch;
  for (GList* item = from->frame_meta_list; item != nullptr; item = item->next) {
    NvDsFrameMeta* frame = nvds_acquire_frame_meta_from_pool(copy);
    nvds_copy_frame_meta(static_cast<NvDsFrameMeta*>(item->data), frame);
    nvds_add_frame_meta_to_batch(copy, frame);
  }
  return copy;
}

void nvds_batch_meta_release_func(gpointer batch, gpointer /*user_data*/) {
  auto* meta = static_cast<NvDsBatchMeta*>(batch);
  release_all<NvDsFrameMeta>(meta->frame_meta_list);
  g_rec_mutex_clear(&meta->meta_mutex);
  delete meta;
}

void nvds_copy_frame_meta(NvDsFrameMeta* from, NvDsFrameMeta* to) {
  NvDsBatchMeta* batch = to->base_meta.batch_meta;
  *to = *from;
  to->base_meta.batch_meta = batch;
  to->sensorInfo_meta.sensor_name = g_strdup(from->sensorInfo_meta.sensor_name);
  to->obj_meta_list = copy_all<NvDsObjectMeta>(from->obj_meta_list, batch);
  to->display_meta_list = copy_all<NvDsDisplayMeta>(from->display_meta_list, batch);
  to->frame_user_meta_list = copy_all<NvDsUserMeta>(from->frame_user_meta_list, batch);
}

void nvds_acquire_meta_lock(NvDsBatchMeta* batch) {
  g_rec_mutex_lock(&batch->meta_mutex);
}

void nvds_release_meta_lock(NvDsBatchMeta* batch) {
  g_rec_mutex_unlock(&batch->meta_mutex);
}

NvDsMetaType nvds_get_user_meta_type(gchar* name) {
  return NvDsMetaType(NVDS_START_USER_META + g_quark_from_static_string(name));
}

NvDsFrameMeta* nvds_acquire_frame_meta_from_pool(NvDsBatchMeta* batch) {
  return acquire<NvDsFrameMeta>(batch);
}

NvDsObjectMeta* nvds_acquire_obj_meta_from_pool(NvDsBatchMeta* batch) {
  return acquire<NvDsObjectMeta>(batch);
}

NvDsDisplayMeta* nvds_acquire_display_meta_from_pool(NvDsBatchMeta* batch) {
  return acquire<NvDsDisplayMeta>(batch);
}

NvDsUserMeta* nvds_acquire_user_meta_from_pool(NvDsBatchMeta* batch) {
  return acquire<NvDsUserMeta>(batch);
}

void nvds_add_frame_meta_to_batch(NvDsBatchMeta* batch, NvDsFrameMeta* frame) {
  batch->frame_meta_list = g_list_append(batch->frame_meta_list, frame);
  ++batch->num_frames_in_batch;
}

void nvds_add_obj_meta_to_frame(NvDsFrameMeta* frame, NvDsObjectMeta* object,
                                NvDsObjectMeta* /*parent*/) {
  frame->obj_meta_list = g_list_prepend(frame->obj_meta_list, object);
}

void nvds_add_display_meta_to_frame(NvDsFrameMeta* frame, NvDsDisplayMeta* display) {
  frame->display_meta_list = g_list_prepend(frame->display_meta_list, display);
}

void nvds_add_user_meta_to_frame(NvDsFrameMeta* frame, NvDsUserMeta* meta) {
  frame->frame_user_meta_list = g_list_prepend(frame->frame_user_meta_list, meta);
}

void nvds_add_user_meta_to_obj(NvDsObjectMeta* object, NvDsUserMeta* meta) {
  object->obj_user_meta_list = g_list_prepend(object->obj_user_meta_list, meta);
}

void nvds_remove_user_meta_from_frame(NvDsFrameMeta* frame, NvDsUserMeta* meta) {
  frame->frame_user_meta_list = g_list_remove(frame->frame_user_meta_list, meta);
  release(meta);
}
