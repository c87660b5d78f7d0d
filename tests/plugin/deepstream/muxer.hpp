#pragma once

#include <gstnvdsmeta.h>

#include <string>
#include <vector>

#include "common/ref.hpp"
#include "deepstream/source.hpp"

/// What DeepStream's muxers and demuxers do to buffers, on the NVMM stand-in's surfaces.
namespace residual::test {

/// They differ in what becomes of plain GstMetas.
enum class Muxer {
  New,     ///< Keeps each frame's on a carrier, and its demuxer restores them.
  Legacy,  ///< Heaps them all on the batch, and its demuxer drops them.
};

struct MuxerInput {
  guint pad;
  gst::Ref<GstBuffer> buffer;
  const char* name = nullptr;  ///< As nvmultiurisrcbin gives it.
};

/// A batch with room for `capacity` frames, in a new GstMemory. It holds the inputs' buffers.
gst::Ref<GstBuffer> mux(std::vector<MuxerInput> inputs, guint capacity, Muxer kind = Muxer::New);

/// One frame, as a batch of one that holds the whole.
gst::Ref<GstBuffer> demux(GstBuffer* batch, guint slot, Muxer kind = Muxer::New);

/// Gives a buffer an empty batch meta.
NvDsBatchMeta* add_batch_meta(GstBuffer* buffer, guint capacity);

GstEvent* source_event(gst::SourceEvent::Kind kind, guint pad);

NvDsFrameMeta& frame_meta(GstBuffer* batch, guint slot);

struct Box {
  float left, top, width, height;
};

/// Adds an object as a detector would. DeepStream puts each new one first in its frame's list.
NvDsObjectMeta& detect(const gst::Ref<GstBuffer>& batch, guint slot, Box box,
                       const char* label = "face", guint64 id = UNTRACKED_OBJECT_ID);

template <typename Item>
std::vector<Item*> items_of(GList* list) {
  std::vector<Item*> items;
  for (; list != nullptr; list = list->next) items.push_back(static_cast<Item*>(list->data));
  return items;
}

/// The data of the user metas of one type.
std::vector<gpointer> user_data(GList* list, int type);

/// The same for a type that has a name, as pyds reads it.
std::vector<std::string> user_texts(GList* list, const char* type);

}  // namespace residual::test
