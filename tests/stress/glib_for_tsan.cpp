// Tells ThreadSanitizer about the ordering that GLib and GStreamer provide with futexes and with
// atomic reference counts, which it cannot see in libraries that were built without it. A program
// that links this takes their calls, reports only what they really guarantee, and passes them on.

#include <dlfcn.h>
#include <gst/video/video.h>

extern "C" {
void __tsan_acquire(void* address);
void __tsan_release(void* address);
void AnnotateIgnoreWritesBegin(const char* file, int line);
void AnnotateIgnoreWritesEnd(const char* file, int line);
}

#define REAL(function)                                                                             \
  [] {                                                                                             \
    static const auto real = reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function)); \
    return real;                                                                                   \
  }()

namespace {

/// What a last reference frees is no other thread's, but TSan cannot learn that in time.
template <typename Object>
void drop_reference(void (*unref)(Object*), Object* object) {
  AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  unref(object);
  AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

}  // namespace

#pragma GCC visibility push(default)

void g_mutex_lock(GMutex* mutex) {
  REAL(g_mutex_lock)(mutex);
  __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex* mutex) {
  const gboolean locked = REAL(g_mutex_trylock)(mutex);
  if (locked) __tsan_acquire(mutex);
  return locked;
}

void g_mutex_unlock(GMutex* mutex) {
  __tsan_release(mutex);
  REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond* cond, GMutex* mutex) {
  __tsan_release(mutex);
  REAL(g_cond_wait)(cond, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* cond, GMutex* mutex, gint64 end_time) {
  __tsan_release(mutex);
  const gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
  __tsan_acquire(mutex);
  return signalled;
}

void g_object_unref(gpointer object) {
  drop_reference(REAL(g_object_unref), object);
}

void gst_mini_object_unref(GstMiniObject* mini_object) {
  drop_reference(REAL(gst_mini_object_unref), mini_object);
}

void gst_memory_unmap(GstMemory* mem, GstMapInfo* info) {
  __tsan_release(mem);
  REAL(gst_memory_unmap)(mem, info);
}

/// Memory can be mapped for writing only after its readers have unmapped it.
gboolean gst_video_frame_map(GstVideoFrame* frame, const GstVideoInfo* info, GstBuffer* buffer,
                             GstMapFlags flags) {
  const gboolean mapped = REAL(gst_video_frame_map)(frame, info, buffer, flags);
  if (mapped && (flags & GST_MAP_WRITE) != 0) __tsan_acquire(frame->map[0].memory);
  return mapped;
}

#pragma GCC visibility pop
