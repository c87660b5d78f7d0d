#pragma once

// Some copies of DeepStream 6.3's headers use this one before they include it.
#include <nvll_osd_struct.h>
// Then the rest.
#include <gstnvdsmeta.h>

#include "deepstream/deepstream.hpp"

namespace residual::gst::deepstream {

/// DeepStream's two meta libraries. They are loaded at run time, so that the plugin also loads on a
/// machine that lacks them.
struct Library {
  decltype(&gst_buffer_add_nvds_meta) add_gst_meta;
  decltype(&nvds_acquire_meta_lock) lock;
  decltype(&nvds_release_meta_lock) unlock;
  decltype(&nvds_acquire_user_meta_from_pool) new_user_meta;
  decltype(&nvds_add_user_meta_to_frame) add_to_frame;
  decltype(&nvds_add_user_meta_to_obj) add_to_object;
  decltype(&nvds_acquire_display_meta_from_pool) new_display_meta;
  decltype(&nvds_add_display_meta_to_frame) add_display_meta;

  GType meta_api;
  NvDsMetaType record_type;
  NvDsMetaType object_type;
};

/// Null until load() has succeeded.
const Library* library();

/// Calls `visit(item)` for each item of one of DeepStream's lists.
template <typename Item, typename Visit>
void for_each(GList* list, Visit visit) {
  for (; list != nullptr; list = list->next) visit(*static_cast<Item*>(list->data));
}

/// The buffer's next NvDsMeta of that type, or null. `position` is null at first.
NvDsMeta* next_meta(GstBuffer* buffer, int type, gpointer& position);

/// A batch's lists, locked for as long as this lives. It is false if there is no batch.
class LockedBatch {
 public:
  explicit LockedBatch(NvDsBatchMeta* batch);
  explicit LockedBatch(GstBuffer* buffer);
  LockedBatch(const LockedBatch&) = delete;
  LockedBatch& operator=(const LockedBatch&) = delete;
  ~LockedBatch();

  explicit operator bool() const { return batch_ != nullptr; }
  NvDsBatchMeta* get() const { return batch_; }

  /// Throws Failure if there is none.
  NvDsFrameMeta& frame(guint slot) const;

 private:
  NvDsBatchMeta* const batch_;
};

/// Detection::report for an NvDsObjectMeta.
void add_object_record(const Detection& detection, GstResidualResult* result, int object);

}  // namespace residual::gst::deepstream
