#include "memory/nvmm_registry.hpp"

#include <dlfcn.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <string>
#include <tuple>

#include "common/failure.hpp"

#define GST_CAT_DEFAULT nvmm_debug()

namespace residual::gst {
namespace {

constexpr const char* kLibraryName = "libnvbufsurface.so.1.0.0";

/// It is loaded on first use, so that the plugin loads in a container that lacks it.
struct Library {
  Library() {
    void* handle = dlopen(kLibraryName, RTLD_NOW);
    if (handle != nullptr) map = decltype(map)(dlsym(handle, "NvBufSurfaceMapEglImage"));
    if (map != nullptr) unmap = decltype(unmap)(dlsym(handle, "NvBufSurfaceUnMapEglImage"));
    if (unmap != nullptr) return;
    throw Failure(GST_RESIDUAL_ERROR_UNAVAILABLE,
                  std::string("NVMM frames need JetPack's ") + kLibraryName + ": " + dlerror());
  }

  decltype(&NvBufSurfaceMapEglImage) map = nullptr;
  decltype(&NvBufSurfaceUnMapEglImage) unmap = nullptr;
};

const Library& library() {
  static const Library loaded;
  return loaded;
}

/// Addresses and descriptor numbers are reused, but each DMA-BUF has an inode of its own.
ino_t inode_of(const NvBufSurfaceParams& entry) {
  struct stat file = {};
  fstat(static_cast<int>(entry.bufferDesc), &file);
  return file.st_ino;
}

auto identify(NvBufSurface* surface) {
  const NvBufSurfaceParams* entry = surface->surfaceList;
  return std::tuple(surface, entry, entry->bufferDesc, inode_of(*entry),
                    entry->mappedAddr.eglImage);
}

std::atomic<guint64> registrations = 0;

/// Whose an NvBufSurface is. Another's may come to describe a new surface, and the old one's EGL
/// image has then gone with it.
enum class Descriptor { Borrowed, Own };

/// A surface's EGL image. One that someone else mapped is used, and left mapped.
class EglMapping {
 public:
  EglMapping(NvBufSurface* surface, Descriptor descriptor)
      : surface_(surface),
        descriptor_(descriptor),
        mapper_(image() == nullptr ? &library() : nullptr) {
    if (mapper_ != nullptr && (mapper_->map(surface, 0) != 0 || image() == nullptr)) {
      throw Failure(
          GST_RESIDUAL_ERROR_FRAME,
          "NvBufSurfaceMapEglImage failed, so CUDA cannot read the NVMM frame. No display "
          "is needed: unset DISPLAY if it names a forwarded X server, and run a container "
          "with NVIDIA's runtime");
    }
    identity_ = identify(surface);
  }
  EglMapping(const EglMapping&) = delete;
  EglMapping& operator=(const EglMapping&) = delete;

  ~EglMapping() {
    if (mapper_ == nullptr) return;
    if (descriptor_ == Descriptor::Own || is_of(surface_)) mapper_->unmap(surface_, 0);
  }

  void* image() const { return surface_->surfaceList->mappedAddr.eglImage; }

  /// False once the descriptor has been given to another surface.
  bool is_of(NvBufSurface* surface) const { return identify(surface) == identity_; }

 private:
  NvBufSurface* const surface_;
  const Descriptor descriptor_;
  const Library* const mapper_;  ///< Null if someone else mapped it.
  decltype(identify(nullptr)) identity_;
};

struct Registration {
  Registration(NvBufSurface* surface, Descriptor descriptor, cuda::Device& device)
      : mapping(surface, descriptor),
        image(failing_as(GST_RESIDUAL_ERROR_FRAME, "CUDA cannot read the NVMM frame's EGL image: ",
                         [&] { return device.register_egl_image(mapping.image()); })),
        view(image->view()),
        serial(++registrations) {
    GST_DEBUG("registration %" G_GUINT64_FORMAT ": surface %p, descriptor %d, is %s of %dx%d",
              serial, surface, static_cast<int>(surface->surfaceList->bufferDesc),
              view.memory == Memory::Surface ? "a CUDA array" : "a CUDA pointer", view.width,
              view.height);
  }
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration() { GST_DEBUG("registration %" G_GUINT64_FORMAT " ends", serial); }

  EglMapping mapping;
  std::unique_ptr<cuda::EglImage> image;
  FrameView view;
  guint64 serial;  ///< Tells it from an earlier one for the same address.
  int users = 0;
};

/// A batch's entry as a surface of its own, which outlives the batch.
struct DetachedSurface {
  DetachedSurface(const NvBufSurface& batch, guint slot, cuda::Device& device)
      : entry(batch.surfaceList[slot]),
        surface(batch),
        registration(detach(), Descriptor::Own, device) {}

  NvBufSurface* detach() {
    entry.mappedAddr = {};
    surface.surfaceList = &entry;
    surface.batchSize = surface.numFilled = 1;
    return &surface;
  }

  NvBufSurfaceParams entry;
  NvBufSurface surface;
  Registration registration;
};

/// Users are counted under the lock, so a surface cannot be freed while it is being unmapped.
struct Registry {
  std::mutex mutex;
  std::map<GstMemory*, Registration> entries;
};

Registry& registry() {
  // Never destroyed, because a buffer may be freed while the process exits.
  static auto* const only = new Registry;
  return *only;
}

void release(GstMemory* memory, guint64 serial) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().entries.find(memory);
  if (found == registry().entries.end() || found->second.serial != serial) return;
  if (--found->second.users == 0) registry().entries.erase(found);
}

void forget_when_freed(GstMemory* memory) {
  static const GQuark key = g_quark_from_static_string("gst-residual-nvmm");
  if (gst_mini_object_get_qdata(GST_MINI_OBJECT(memory), key) != nullptr) return;
  gst_mini_object_set_qdata(GST_MINI_OBJECT(memory), key, memory, [](gpointer freed) {
    const std::lock_guard lock(registry().mutex);
    registry().entries.erase(static_cast<GstMemory*>(freed));
  });
}

}  // namespace

GstDebugCategory* nvmm_debug() {
  static GstDebugCategory* const category = [] {
    GstDebugCategory* made = nullptr;
    GST_DEBUG_CATEGORY_INIT(made, "residualnvmm", 0, "NVMM surfaces and their CUDA registrations");
    return made;
  }();
  return category;
}

std::shared_ptr<const FrameView> register_surface(GstMemory* memory, NvBufSurface* surface,
                                                  cuda::Device& device) {
  auto& [mutex, entries] = registry();
  std::unique_lock lock(mutex);
  forget_when_freed(memory);
  const auto known = entries.find(memory);
  if (known != entries.end() && !known->second.mapping.is_of(surface)) {
    GST_DEBUG("memory %p now describes another surface", memory);
    entries.erase(known);
  }

  Registration& entry =
      entries.try_emplace(memory, surface, Descriptor::Borrowed, device).first->second;
  ++entry.users;
  lock.unlock();
  return {&entry.view,
          [memory, serial = entry.serial](const FrameView*) { release(memory, serial); }};
}

std::shared_ptr<const FrameView> BatchRegistry::find(const NvBufSurface& batch, guint slot,
                                                     guint pad, cuda::Device& device, bool keep) {
  const NvBufSurfaceParams& wanted = batch.surfaceList[slot];
  const ino_t inode = inode_of(wanted);
  const auto known = entries_.find(wanted.bufferDesc);
  std::shared_ptr<const FrameView> plane;
  if (known != entries_.end() && known->second.inode == inode) {
    plane = known->second.plane;
  } else {
    const auto detached = std::make_shared<DetachedSurface>(batch, slot, device);
    plane = {detached, &detached->registration.view};
  }
  if (keep) {
    pads_.insert(pad);
    entries_[wanted.bufferDesc] = {plane, inode, pad, ++uses_};
  }
  while (entries_.size() > kMaxCachedSurfaces * pads_.size()) {
    entries_.erase(std::min_element(entries_.begin(), entries_.end(), [](auto& a, auto& b) {
      return a.second.last_use < b.second.last_use;
    }));
  }
  return plane;
}

void BatchRegistry::forget(guint pad) {
  pads_.erase(pad);
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    entry = entry->second.pad == pad ? entries_.erase(entry) : std::next(entry);
  }
}

}  // namespace residual::gst
