#include "deepstream/library.hpp"

#include <dlfcn.h>

#include <atomic>
#include <mutex>

#include "common/failure.hpp"

namespace residual::gst::deepstream {
namespace {

/// It depends on libnvds_meta.so, whose functions are then found through it too.
constexpr const char* kMetaLibrary = "libnvdsgst_meta.so";

std::atomic<const Library*> loaded = nullptr;

template <typename Function>
Function* find(void* handle, const char* name) {
  void* function = dlsym(handle, name);
  if (function == nullptr) throw Error(std::string(kMetaLibrary) + " lacks " + name);
  return reinterpret_cast<Function*>(function);
}

Library bind(void* handle) {
#define FIND(function) find<decltype(function)>(handle, #function)
  // DeepStream keeps the pointer, and does not write through it.
  const auto user_type = [&](const char* literal) {
    return FIND(nvds_get_user_meta_type)(const_cast<char*>(literal));
  };
  return {FIND(gst_buffer_add_nvds_meta),
          FIND(nvds_acquire_meta_lock),
          FIND(nvds_release_meta_lock),
          FIND(nvds_acquire_user_meta_from_pool),
          FIND(nvds_add_user_meta_to_frame),
          FIND(nvds_add_user_meta_to_obj),
          FIND(nvds_acquire_display_meta_from_pool),
          FIND(nvds_add_display_meta_to_frame),
          FIND(nvds_meta_api_get_type)(),
          user_type("GST_RESIDUAL.RECORD"),
          user_type("GST_RESIDUAL.OBJECT")};
#undef FIND
}

NvDsBatchMeta* batch_meta_of(GstBuffer* buffer) {
  gpointer position = nullptr;
  const NvDsMeta* meta = next_meta(buffer, NVDS_BATCH_GST_META, position);
  auto* batch = meta != nullptr ? static_cast<NvDsBatchMeta*>(meta->meta_data) : nullptr;
  // Batches of audio travel the same way, and their frames are another structure.
  return batch != nullptr && batch->base_meta.meta_type != NVDS_AUDIO_BATCH_META ? batch : nullptr;
}

}  // namespace

/// A failure is not remembered, as one of NVIDIA's plugins may yet bring the library in.
std::string load() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (loaded != nullptr) return "";
  void* handle = dlopen(kMetaLibrary, RTLD_NOW);
  if (handle == nullptr) return std::string("DeepStream is not installed: ") + dlerror();
  try {
    static const Library bound = bind(handle);
    loaded = &bound;
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

const Library* library() {
  return loaded;
}

NvDsMeta* next_meta(GstBuffer* buffer, int type, gpointer& position) {
  if (library() == nullptr) return nullptr;
  while (GstMeta* any = gst_buffer_iterate_meta_filtered(buffer, &position, library()->meta_api)) {
    auto* meta = reinterpret_cast<NvDsMeta*>(any);
    if (meta->meta_type == type) return meta;
  }
  return nullptr;
}

LockedBatch::LockedBatch(NvDsBatchMeta* batch) : batch_(batch) {
  if (batch_ != nullptr) library()->lock(batch_);
}

LockedBatch::LockedBatch(GstBuffer* buffer) : LockedBatch(batch_meta_of(buffer)) {}

LockedBatch::~LockedBatch() {
  if (batch_ != nullptr) library()->unlock(batch_);
}

NvDsFrameMeta& LockedBatch::frame(guint slot) const {
  for (GList* item = batch_ != nullptr ? batch_->frame_meta_list : nullptr; item != nullptr;
       item = item->next) {
    auto* frame = static_cast<NvDsFrameMeta*>(item->data);
    if (frame->batch_id == slot) return *frame;
  }
  throw Failure(GST_RESIDUAL_ERROR_FRAME,
                "another element took frame " + std::to_string(slot) + " out of this batch");
}

}  // namespace residual::gst::deepstream
