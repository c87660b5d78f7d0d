#include "plugin/deepstream/muxer.hpp"

#include <nvbufsurface.h>

namespace residual::test {
namespace {

using gst::Ref;

struct Surfaces {
  NvBufSurface descriptor = {};
  std::vector<NvBufSurfaceParams> entries;
  std::vector<Ref<GstBuffer>> held;

  void add(GstBuffer* buffer, guint slot) {
    gst_buffer_extract(buffer, 0, &descriptor, sizeof descriptor);
    entries.push_back(descriptor.surfaceList[slot]);
    held.emplace_back(gst_buffer_ref(buffer));
  }
};

Ref<GstBuffer> wrap(std::unique_ptr<Surfaces> owned, guint capacity) {
  Surfaces* surfaces = owned.release();
  surfaces->descriptor.numFilled = surfaces->entries.size();
  surfaces->descriptor.batchSize = capacity;
  surfaces->entries.resize(capacity);
  surfaces->descriptor.surfaceList = surfaces->entries.data();
  return Ref<GstBuffer>(gst_buffer_new_wrapped_full(
      GST_MEMORY_FLAG_READONLY, &surfaces->descriptor, sizeof(NvBufSurface), 0,
      sizeof(NvBufSurface), surfaces, [](gpointer held) { delete static_cast<Surfaces*>(held); }));
}

void unload_carriers(NvDsFrameMeta& frame, GstBuffer* to) {
  for (NvDsUserMeta* meta : items_of<NvDsUserMeta>(frame.frame_user_meta_list)) {
    if (meta->base_meta.meta_type != int{NVDS_BUFFER_GST_AS_FRAME_USER_META}) continue;
    gst_buffer_copy_into(to, GST_BUFFER(meta->user_meta_data), GST_BUFFER_COPY_META, 0, -1);
    nvds_remove_user_meta_from_frame(&frame, meta);
  }
}

}  // namespace

NvDsBatchMeta* add_batch_meta(GstBuffer* buffer, guint capacity) {
  NvDsBatchMeta* batch = nvds_create_batch_meta(capacity);
  batch->max_frames_in_batch = capacity;
  gst_buffer_add_nvds_meta(buffer, batch, nullptr, nvds_batch_meta_copy_func,
                           nvds_batch_meta_release_func)
      ->meta_type = NVDS_BATCH_GST_META;
  return batch;
}

Ref<GstBuffer> mux(std::vector<MuxerInput> inputs, guint capacity, Muxer kind) {
  auto surfaces = std::make_unique<Surfaces>();
  for (const MuxerInput& input : inputs) surfaces->add(input.buffer.get(), 0);
  Ref<GstBuffer> buffer = wrap(std::move(surfaces), capacity);
  NvDsBatchMeta* batch = add_batch_meta(buffer.get(), capacity);
  for (MuxerInput& input : inputs) {
    const Ref<GstBuffer> taken = std::move(input.buffer);
    NvDsFrameMeta* frame = nvds_acquire_frame_meta_from_pool(batch);
    frame->pad_index = frame->source_id = input.pad;
    frame->batch_id = batch->num_frames_in_batch;
    frame->buf_pts = GST_BUFFER_PTS(taken.get());
    frame->num_surfaces_per_frame = 1;
    frame->sensorInfo_meta.sensor_name = g_strdup(input.name);
    nvds_add_frame_meta_to_batch(batch, frame);
    nvds_copy_gst_meta_to_frame_meta(taken.get(), batch, frame);
    if (kind == Muxer::Legacy) unload_carriers(*frame, buffer.get());
  }
  // The batch's own time is not any frame's.
  GST_BUFFER_PTS(buffer.get()) = 1000 * GST_SECOND;
  return buffer;
}

Ref<GstBuffer> demux(GstBuffer* batch, guint slot, Muxer kind) {
  auto surfaces = std::make_unique<Surfaces>();
  surfaces->add(batch, slot);
  Ref<GstBuffer> buffer = wrap(std::move(surfaces), 1);
  NvDsBatchMeta* single = add_batch_meta(buffer.get(), 1);
  NvDsFrameMeta* frame = nvds_acquire_frame_meta_from_pool(single);
  nvds_copy_frame_meta(&frame_meta(batch, slot), frame);
  frame->batch_id = 0;
  nvds_add_frame_meta_to_batch(single, frame);
  if (kind == Muxer::New) unload_carriers(*frame, buffer.get());
  GST_BUFFER_PTS(buffer.get()) = frame->buf_pts;
  return buffer;
}

GstEvent* source_event(gst::SourceEvent::Kind kind, guint pad) {
  using Kind = gst::SourceEvent::Kind;
  const auto type = GstEventType(GST_EVENT_MAKE_TYPE(
      400 + int(kind), GST_EVENT_TYPE_DOWNSTREAM | GST_EVENT_TYPE_SERIALIZED |
                           GST_EVENT_TYPE_STICKY | GST_EVENT_TYPE_STICKY_MULTI));
  const std::string name = "nv-" + std::to_string(int(kind)) + "-" + std::to_string(pad);
  GstStructure* fields = gst_structure_new(
      name.c_str(), kind == Kind::Caps ? "stream-id" : "source-id", G_TYPE_UINT, pad, nullptr);
  if (kind == Kind::Segment) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_structure_set(fields, "segment", GST_TYPE_SEGMENT, &segment, nullptr);
  }
  return gst_event_new_custom(type, fields);
}

NvDsFrameMeta& frame_meta(GstBuffer* batch, guint slot) {
  return *items_of<NvDsFrameMeta>(gst_buffer_get_nvds_batch_meta(batch)->frame_meta_list).at(slot);
}

NvDsObjectMeta& detect(const Ref<GstBuffer>& batch, guint slot, Box box, const char* label,
                       guint64 id) {
  NvDsObjectMeta* object =
      nvds_acquire_obj_meta_from_pool(gst_buffer_get_nvds_batch_meta(batch.get()));
  object->rect_params = {box.left, box.top, box.width, box.height, {}};
  object->object_id = id;
  g_strlcpy(object->obj_label, label, MAX_LABEL_SIZE);
  nvds_add_obj_meta_to_frame(&frame_meta(batch.get(), slot), object, nullptr);
  return *object;
}

std::vector<gpointer> user_data(GList* list, int type) {
  std::vector<gpointer> found;
  for (const NvDsUserMeta* meta : items_of<NvDsUserMeta>(list)) {
    if (meta->base_meta.meta_type == type) found.push_back(meta->user_meta_data);
  }
  return found;
}

std::vector<std::string> user_texts(GList* list, const char* type) {
  std::vector<std::string> texts;
  for (gpointer text : user_data(list, nvds_get_user_meta_type(const_cast<char*>(type)))) {
    texts.emplace_back(static_cast<const char*>(text));
  }
  return texts;
}

}  // namespace residual::test
