#pragma once

#include "common/ref.hpp"

namespace residual::gst {

/// Some of a buffer's memories, mapped for as long as this lives. It does not hold the buffer,
/// which would make that unwritable.
class Mapping {
 public:
  /// More than one memory is merged into a copy, unless they adjoin. `flags` may go beyond
  /// GstMapFlags, as GST_MAP_CUDA does. Throws Failure.
  Mapping(GstBuffer* buffer, guint first, guint count, guint flags = GST_MAP_READ);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  guint8* data() const { return info_.data; }
  gsize size() const { return info_.size; }
  GstMemory* memory() const { return info_.memory; }

 private:
  GstMapInfo info_ = GST_MAP_INFO_INIT;
};

/// Returns a buffer that can take metas, with the same pixels in the same place.
///
/// gst_buffer_make_writable() will not do. It copies a frame that a decoder still has mapped, and
/// it copies an NVMM descriptor while the surface behind it goes back to its pool. Throws Failure.
Ref<GstBuffer> make_meta_writable(Ref<GstBuffer> buffer);

}  // namespace residual::gst
