// memory:NVMM. Such a buffer holds no pixels, only an NvBufSurface that says where they are.

#include <algorithm>
#include <deque>
#include <set>
#include <string>
#include <utility>

#include "common/buffers.hpp"
#include "common/failure.hpp"
#include "deepstream/deepstream.hpp"
#include "memory/importer.hpp"
#include "memory/nvmm_format.hpp"
#include "memory/nvmm_registry.hpp"

#define GST_CAT_DEFAULT nvmm_debug()

namespace residual::gst {
namespace {

constexpr unsigned kMaxPlausibleBatch = 1024;

[[noreturn]] void refuse(const std::string& why) {
  throw Failure(GST_RESIDUAL_ERROR_FRAME, why);
}

Mapping map_descriptor(GstBuffer* buffer) {
  if (gst_buffer_n_memory(buffer) == 0) refuse("this NVMM buffer is empty");
  return {buffer, 0, 1};
}

/// Checks what can be checked before following the descriptor's pointer.
NvBufSurface* surface_in(const Mapping& descriptor) {
  auto* surface = reinterpret_cast<NvBufSurface*>(descriptor.data());
  if (descriptor.size() < sizeof(NvBufSurface) || surface->batchSize < 1 ||
      surface->batchSize > kMaxPlausibleBatch || surface->numFilled > surface->batchSize ||
      surface->surfaceList == nullptr) {
    refuse("this NVMM buffer of " + std::to_string(descriptor.size()) +
           " bytes is not an NvBufSurface; JetPack 4's descriptors are not supported");
  }
  return surface;
}

/// Only DeepStream's batch meta says whose each frame is.
void require_one_frame(const NvBufSurface& surface) {
  if (surface.batchSize == 1) return;
  const std::string why_unread = deepstream::load();
  refuse("this NVMM buffer is a batch of " + std::to_string(surface.batchSize) + " frames, " +
         (why_unread.empty() ? "which only residual takes, and only with its NvDsBatchMeta"
                             : "but " + why_unread) +
         "; put the element before nvstreammux or after nvstreamdemux");
}

void require_size(const NvBufSurfaceParams& entry, const VideoFormat& format) {
  if (entry.width >= guint(format.width) && entry.height >= guint(format.height)) return;
  refuse("the NVMM surface of " + std::to_string(entry.width) + "x" + std::to_string(entry.height) +
         " is smaller than its caps say");
}

std::string describe_surface(const NvBufSurface& surface, const NvBufSurfaceParams& entry) {
  const Ref<gchar> text(g_strdup_printf(
      "%ux%u, colorFormat %d, %s, pitch %u, memType %d, GPU %u", entry.width, entry.height,
      entry.colorFormat, entry.layout == NVBUF_LAYOUT_PITCH ? "pitch-linear" : "block-linear",
      entry.planeParams.pitch[0], surface.memType, surface.gpuId));
  return text.get();
}

class NvmmImporter final : public Importer {
 public:
  explicit NvmmImporter(ImportSetup setup) : setup_(std::move(setup)) {
    if (setup_.device) return;
    throw Failure(GST_RESIDUAL_ERROR_UNAVAILABLE,
                  "only the GPU reads NVMM frames, but " + setup_.why_no_device +
                      ". For the CPU, put nvvidconv ! video/x-raw before residual");
  }

  Frame import(GstBuffer* buffer, const Sampling& sampling) override {
    const Mapping descriptor = map_descriptor(buffer);
    NvBufSurface* surface = surface_in(descriptor);
    require_one_frame(*surface);
    const NvBufSurfaceParams& entry = *surface->surfaceList;
    log_surface(*surface, entry);
    require_size(entry, setup_.format);

    Frame frame = locate(*surface, entry, [&] {
      auto plane = register_surface(descriptor.memory(), surface, *setup_.device);
      if (setup_.cache_registrations) remember(descriptor.memory(), plane);
      return plane;
    });
    frame.view.width = setup_.format.width;
    frame.view.height = setup_.format.height;
    frame.view.sampling = sampling_in(entry, setup_.format, sampling);
    return frame;
  }

  std::optional<Frame> import_surface(GstBuffer* buffer, guint slot, guint pad) override {
    const Mapping descriptor = map_descriptor(buffer);
    const NvBufSurface& batch = *surface_in(descriptor);
    if (slot >= batch.numFilled) {
      refuse("the batch meta names surface " + std::to_string(slot) + ", but only " +
             std::to_string(batch.numFilled) + " are filled");
    }
    const NvBufSurfaceParams& entry = batch.surfaceList[slot];
    log_surface(batch, entry);

    Frame frame = locate(batch, entry, [&] {
      return batched_.find(batch, slot, pad, *setup_.device, setup_.cache_registrations);
    });
    frame.view.width = static_cast<int>(entry.width);
    frame.view.height = static_cast<int>(entry.height);
    frame.format = &pixels_in(entry, setup_.format);
    return frame;
  }

  void forget_buffers() override {
    GST_DEBUG_OBJECT(setup_.element, "dropping the cached registrations");
    cache_.clear();
    batched_ = {};
  }

  void forget_surfaces(guint pad) override { batched_.forget(pad); }

 private:
  /// Each frame at the LOG level, and each new kind of surface at INFO.
  void log_surface(const NvBufSurface& surface, const NvBufSurfaceParams& entry) {
    if (gst_debug_category_get_threshold(GST_CAT_DEFAULT) < GST_LEVEL_INFO) return;
    GST_LOG_OBJECT(setup_.element, "reading surface %p", &entry);
    const std::string kind = describe_surface(surface, entry);
    if (!logged_kinds_.insert(kind).second) return;
    GST_INFO_OBJECT(setup_.element, "caps of %dx%d %s come in surfaces of %s", setup_.format.width,
                    setup_.format.height, setup_.format.pixels->name.c_str(), kind.c_str());
  }

  /// All but the frame's size and sampling. `through_egl()` registers the entry, if that is needed.
  template <typename Register>
  Frame locate(const NvBufSurface& surface, const NvBufSurfaceParams& entry, Register through_egl) {
    Frame frame;
    if (surface.memType == NVBUF_MEM_SURFACE_ARRAY ||
        (surface.memType == NVBUF_MEM_DEFAULT && setup_.device->info().integrated)) {
      std::shared_ptr<const FrameView> plane = through_egl();
      frame.view = *plane;
      frame.hold = std::move(plane);
    } else {
      frame.view = through_pointer(surface, entry);
    }
    if (entry.layout != NVBUF_LAYOUT_PITCH && frame.view.memory != Memory::Surface) {
      refuse(
          "this NVMM surface is block-linear, and CUDA does not offer it as an array; put "
          "nvvidconv bl-output=false before residual");
    }
    frame.route = Route::Nvmm;
    frame.device = setup_.device;
    frame.reason = "the GPU reads NVMM frames in place";
    frame.range = range_of(entry, setup_.format);
    return frame;
  }

  FrameView through_pointer(const NvBufSurface& surface, const NvBufSurfaceParams& entry) const {
    FrameView view;
    switch (surface.memType) {
      case NVBUF_MEM_CUDA_PINNED:
        view.memory = Memory::Mapped;
        break;
      case NVBUF_MEM_DEFAULT:
      case NVBUF_MEM_CUDA_DEVICE:
      case NVBUF_MEM_CUDA_UNIFIED:  // Its owner attached it globally, and it must stay so.
        view.memory = Memory::Device;
        break;
      default:
        refuse("CUDA cannot read NVMM memory of type " + std::to_string(surface.memType) +
               "; put nvvidconv or nvvideoconvert before residual");
    }
    if (surface.gpuId != guint(setup_.device->info().ordinal)) {
      refuse("the NVMM frame is on another GPU; set device-id=" + std::to_string(surface.gpuId));
    }
    if (entry.dataPtr == nullptr) refuse("the NVMM surface has no data");
    view.data = static_cast<const guint8*>(entry.dataPtr) + entry.planeParams.offset[0];
    view.stride = entry.planeParams.pitch[0];
    return view;
  }

  void remember(GstMemory* memory, std::shared_ptr<const FrameView> plane) {
    const auto known = std::find_if(cache_.begin(), cache_.end(),
                                    [&](const auto& entry) { return entry.first == memory; });
    if (known != cache_.end()) cache_.erase(known);
    if (cache_.size() == kMaxCachedSurfaces) cache_.pop_front();
    cache_.emplace_back(memory, std::move(plane));
  }

  const ImportSetup setup_;
  std::set<std::string> logged_kinds_;
  BatchRegistry batched_;
  /// Least recently used first. The memories are only compared, as they may have been freed.
  std::deque<std::pair<GstMemory*, std::shared_ptr<const FrameView>>> cache_;
};

}  // namespace

const MakeImporter kNvmmImporter = [](const ImportSetup& setup) -> std::unique_ptr<Importer> {
  return std::make_unique<NvmmImporter>(setup);
};

}  // namespace residual::gst
