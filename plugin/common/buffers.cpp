#include "common/buffers.hpp"

#include <gst/video/video.h>

#include <string>

#include "common/failure.hpp"

namespace residual::gst {
namespace {

/// A new, read-only GstMemory over the same bytes. A second reference would make the original
/// unwritable, for the decoder that has it mapped and for the pool that reuses it.
GstMemory* window_on(GstBuffer* buffer, guint index) {
  struct Source {
    Ref<GstBuffer> buffer;
    Mapping mapping;
  };
  auto* source = new Source{Ref<GstBuffer>(gst_buffer_ref(buffer)), {buffer, index, 1}};
  const gsize size = source->mapping.size();
  return gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY, source->mapping.data(), size, 0, size,
                                source, [](gpointer held) { delete static_cast<Source*>(held); });
}

void share_memory(GstBuffer* to, GstBuffer* from, guint index) {
  GstMemory* memory = gst_buffer_peek_memory(from, index);
  if (memory->size > 0 && gst_memory_is_type(memory, GST_ALLOCATOR_SYSMEM) &&
      !GST_MEMORY_IS_NO_SHARE(memory)) {
    gst_buffer_append_memory(to, window_on(from, index));
    return;
  }
  gst_buffer_append_memory(to, gst_memory_ref(memory));
  if (GST_MEMORY_IS_NO_SHARE(memory) && gst_buffer_peek_memory(to, index) != memory) {
    throw Failure(GST_RESIDUAL_ERROR_FRAME,
                  "another element is writing to this frame, so it cannot be passed on");
  }
}

/// GStreamer 1.28.1 loses the detected objects when it copies this meta, but not when it scales it.
bool is_copied_by_scaling(const GstMeta& meta) {
  guint major = 0;
  guint minor = 0;
  guint unused = 0;
  gst_version(&major, &minor, &unused, &unused);
  return minor >= 28 && g_str_equal(g_type_name(meta.info->type), "GstAnalyticsRelationMeta");
}

/// gst_buffer_copy_into() leaves out GstVideoMeta unless it also copies the memory.
void copy_metas(GstBuffer* to, GstBuffer* from) {
  GstMetaTransformCopy whole = {FALSE, 0, gst_buffer_get_size(from)};
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &state)) {
    if (meta->info->transform_func == nullptr) continue;
    if (is_copied_by_scaling(*meta)) {
      GstVideoInfo size;
      gst_video_info_set_format(&size, GST_VIDEO_FORMAT_GRAY8, 1, 1);
      GstVideoMetaTransform unchanged = {&size, &size};
      meta->info->transform_func(to, meta, from, gst_video_meta_transform_scale_get_quark(),
                                 &unchanged);
    } else {
      meta->info->transform_func(to, meta, from, _gst_meta_transform_copy, &whole);
    }
  }
}

/// Before 1.22.8, GStreamer frees a buffer's metas first and its memory last. The parent would then
/// return to its pool while this buffer still held their memory, and the pool would discard it.
void release_parents_last(GstBuffer* buffer) {
  static const GstMiniObjectFreeFunction free_buffer = GST_MINI_OBJECT(buffer)->free;
  GST_MINI_OBJECT(buffer)->free = [](GstMiniObject* object) {
    g_autoptr(GstBufferList) parents = gst_buffer_list_new();
    gpointer state = nullptr;
    while (GstMeta* meta = gst_buffer_iterate_meta_filtered(GST_BUFFER_CAST(object), &state,
                                                            GST_PARENT_BUFFER_META_API_TYPE)) {
      gst_buffer_list_add(parents,
                          gst_buffer_ref(reinterpret_cast<GstParentBufferMeta*>(meta)->buffer));
    }
    free_buffer(object);
  };
}

}  // namespace

Mapping::Mapping(GstBuffer* buffer, guint first, guint count, guint flags) {
  GstMemory* memory = gst_buffer_get_memory_range(buffer, first, static_cast<gint>(count));
  if (memory != nullptr && gst_memory_map(memory, &info_, GstMapFlags(flags))) return;
  if (memory != nullptr) gst_memory_unref(memory);
  const GstAllocator* allocator = gst_buffer_peek_memory(buffer, first)->allocator;
  throw Failure(GST_RESIDUAL_ERROR_FRAME,
                std::string("the frame's memory cannot be mapped for reading; its type is ") +
                    (allocator != nullptr ? allocator->mem_type : "unknown"));
}

Mapping::~Mapping() {
  GstMemory* memory = info_.memory;
  gst_memory_unmap(memory, &info_);
  gst_memory_unref(memory);
}

Ref<GstBuffer> make_meta_writable(Ref<GstBuffer> buffer) {
  if (gst_buffer_is_writable(buffer.get())) return buffer;
  Ref<GstBuffer> copy(gst_buffer_new());
  gst_buffer_copy_into(copy.get(), buffer.get(),
                       GstBufferCopyFlags(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS), 0,
                       -1);
  for (guint i = 0; i < gst_buffer_n_memory(buffer.get()); ++i) {
    share_memory(copy.get(), buffer.get(), i);
  }
  copy_metas(copy.get(), buffer.get());
  gst_buffer_add_parent_buffer_meta(copy.get(), buffer.get());
  release_parents_last(copy.get());
  return copy;
}

}  // namespace residual::gst
