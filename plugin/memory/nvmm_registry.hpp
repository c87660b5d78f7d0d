#pragma once

#include <gst/gst.h>
#include <nvbufsurface.h>
#include <sys/types.h>

#include <map>
#include <memory>
#include <set>

#include "residual/cuda.hpp"

namespace residual::gst {

/// More than any camera's or decoder's pool has.
inline constexpr std::size_t kMaxCachedSurfaces = 64;

/// The debug category `residualnvmm`.
GstDebugCategory* nvmm_debug();

/// Makes a Jetson surface readable by CUDA, through EGL, and returns its first plane.
///
/// A surface has room for one EGL image, so all elements in the process share its registration.
/// That ends with the last such result, or just before `memory`, which describes the surface, is
/// freed. A result can therefore be kept as a cache entry without keeping the buffer from its pool.
/// Throws Failure.
std::shared_ptr<const FrameView> register_surface(GstMemory* memory, NvBufSurface* surface,
                                                  cuda::Device& device);

/// The registrations of the surfaces in batches. A muxer copies their descriptors into a new
/// GstMemory for every batch, so they are known by their DMA-BUF. Each has an EGL image of its own,
/// which no other element sees, and so none can unmap.
class BatchRegistry {
 public:
  /// Returns the first plane. With `keep`, the registration outlives that. Throws Failure.
  std::shared_ptr<const FrameView> find(const NvBufSurface& batch, guint slot, guint pad,
                                        cuda::Device& device, bool keep);

  /// Drops those that last came in by this pad of the muxer.
  void forget(guint pad);

 private:
  struct Entry {
    std::shared_ptr<const FrameView> plane;
    ino_t inode = 0;
    guint pad = 0;
    guint64 last_use = 0;
  };

  std::map<std::uint64_t, Entry> entries_;  ///< By file descriptor.
  std::set<guint> pads_;
  guint64 uses_ = 0;
};

}  // namespace residual::gst
