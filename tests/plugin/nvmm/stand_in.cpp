#include "plugin/nvmm/stand_in.hpp"

#define EGL_NO_X11
#include <cudaEGL.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

// Calls the loaded driver. The inner macro sees the name after cuda.h has added its version.
#define DRIVER_SYMBOL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_DEFAULT, #name))
#define DRIVER(name, ...) require(DRIVER_SYMBOL(name)(__VA_ARGS__) == CUDA_SUCCESS, #name " failed")

namespace nvmm_stand_in {
namespace {

constexpr std::size_t kPitchAlignment = 256;

void require(bool condition, const char* otherwise) {
  if (condition) return;
  std::fprintf(stderr, "NVMM stand-in: %s\n", otherwise);
  std::abort();
}

template <typename Work>
void in_context(const residual::cuda::Device& device, Work work) {
  auto context = static_cast<CUcontext>(device.context());
  DRIVER(cuCtxPushCurrent, context);
  work();
  DRIVER(cuCtxPopCurrent, &context);
}

/// An array's element is one pixel, except that no element has three bytes.
CUDA_ARRAY3D_DESCRIPTOR array_shape(const residual::FrameView& picture) {
  const bool words = picture.sampling.encoding == residual::Encoding::Word;
  const std::size_t pixel = residual::row_bytes(picture.sampling, 1);
  CUDA_ARRAY3D_DESCRIPTOR shape = {};
  shape.Width = pixel == 3 ? 3 * picture.width : picture.width;
  shape.Height = picture.height;
  shape.Format = words ? CU_AD_FORMAT_UNSIGNED_INT16 : CU_AD_FORMAT_UNSIGNED_INT8;
  shape.NumChannels = words || pixel == 3 ? 1 : pixel;
  shape.Flags = CUDA_ARRAY3D_SURFACE_LDST;
  return shape;
}

}  // namespace

/// The pixels. An EGL image and a graphics resource are each a reference to them.
struct Surface::Storage {
  Storage(std::shared_ptr<residual::cuda::Device> gpu, const residual::FrameView& picture,
          NvBufSurfaceLayout layout)
      : device(std::move(gpu)) {
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.WidthInBytes = residual::row_bytes(picture.sampling, picture.width);
    copy.Height = frame.height = picture.height;
    frame.width = picture.width;
    frame.planeCount = 1;
    in_context(*device,
               [&] { layout == NVBUF_LAYOUT_PITCH ? allocate_rows() : allocate_array(picture); });
    write(picture);
  }

  void write(const residual::FrameView& picture) {
    copy.srcHost = picture.data;
    copy.srcPitch = picture.stride;
    in_context(*device, [&] {
      // A copy from pageable memory may return before it has reached the device.
      CUstream stream = nullptr;
      DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
      DRIVER(cuMemcpy2DAsync, &copy, stream);
      DRIVER(cuStreamSynchronize, stream);
      DRIVER(cuStreamDestroy, stream);
    });
  }

  ~Storage() {
    if (!rows) in_context(*device, [&] { DRIVER(cuArrayDestroy, frame.frame.pArray[0]); });
  }

  void allocate_rows() {
    frame.frameType = CU_EGL_FRAME_TYPE_PITCH;
    frame.pitch = (copy.WidthInBytes + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment;
    rows = device->allocate(residual::Memory::Device, frame.pitch * copy.Height);
    frame.frame.pPitch[0] = rows.get();
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = reinterpret_cast<CUdeviceptr>(rows.get());
    copy.dstPitch = frame.pitch;
  }

  void allocate_array(const residual::FrameView& picture) {
    frame.frameType = CU_EGL_FRAME_TYPE_ARRAY;
    const CUDA_ARRAY3D_DESCRIPTOR shape = array_shape(picture);
    DRIVER(cuArray3DCreate, &frame.frame.pArray[0], &shape);
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = frame.frame.pArray[0];
  }

  std::shared_ptr<residual::cuda::Device> device;
  std::shared_ptr<void> rows;
  CUeglFrame frame = {};
  CUDA_MEMCPY2D copy = {};  ///< From the host to these pixels.
};

struct Access {
  /// An EGL image or a graphics resource. A surface can have several images.
  struct Reference {
    std::shared_ptr<Surface::Storage> storage;
    std::shared_ptr<std::atomic<int>> registrations = std::make_shared<std::atomic<int>>(0);
  };

  /// By its DMA-BUF, as a muxer copies entries. It is null once the surface is gone.
  static std::shared_ptr<Surface::Storage> storage(const NvBufSurfaceParams& entry) {
    const std::lock_guard lock(mutex);
    const auto found = surfaces.find(entry.bufferDesc);
    return found != surfaces.end() ? found->second->storage_ : nullptr;
  }

  static inline std::mutex mutex;
  static inline auto& surfaces = *new std::map<std::uint64_t, const Surface*>;
};

Ledger& ledger() {
  static Ledger only;
  return only;
}

NvBufSurfaceColorFormat color_format_for(std::string_view format) {
  static const std::map<std::string_view, NvBufSurfaceColorFormat> known = {
      {"GRAY8", NVBUF_COLOR_FORMAT_GRAY8}, {"I420", NVBUF_COLOR_FORMAT_YUV420},
      {"NV12", NVBUF_COLOR_FORMAT_NV12},   {"P010_10LE", NVBUF_COLOR_FORMAT_NV12_10LE},
      {"UYVY", NVBUF_COLOR_FORMAT_UYVY},   {"YUY2", NVBUF_COLOR_FORMAT_YUYV},
      {"RGBA", NVBUF_COLOR_FORMAT_RGBA},   {"BGRx", NVBUF_COLOR_FORMAT_BGRx},
      {"RGB", NVBUF_COLOR_FORMAT_RGB},     {"BGR", NVBUF_COLOR_FORMAT_BGR}};
  const auto found = known.find(format);
  return found != known.end() ? found->second : NVBUF_COLOR_FORMAT_LAST;
}

Surface::Surface(std::shared_ptr<residual::cuda::Device> device, const residual::FrameView& picture,
                 NvBufSurfaceLayout layout, NvBufSurfaceMemType type,
                 NvBufSurfaceColorFormat format)
    : descriptor{0, 1, 1, type, &entry_}, device_(std::move(device)) {
  ++ledger().allocations;
  entry_.layout = layout;
  entry_.colorFormat = format;
  entry_.bufferDesc = memfd_create("surface", 0);
  reallocate(picture);
  const std::lock_guard lock(Access::mutex);
  Access::surfaces[entry_.bufferDesc] = this;
}

Surface::~Surface() {
  require(entry_.mappedAddr.eglImage == nullptr, "a surface was destroyed while it was mapped");
  const std::lock_guard lock(Access::mutex);
  Access::surfaces.erase(entry_.bufferDesc);
  close(static_cast<int>(entry_.bufferDesc));
}

void Surface::reallocate(const residual::FrameView& picture) {
  if (void* image = std::exchange(entry_.mappedAddr.eglImage, nullptr)) {
    delete static_cast<Access::Reference*>(image);
    ++ledger().unmaps;
  }
  const int file = memfd_create("surface", 0);
  dup2(file, static_cast<int>(entry_.bufferDesc));
  close(file);

  entry_.width = picture.width;
  entry_.height = picture.height;
  if (!device_) return;
  storage_ = std::make_shared<Storage>(device_, picture, entry_.layout);
  entry_.planeParams.pitch[0] = storage_->frame.pitch;
  // On a Jetson this pointer is not null, and not valid.
  const bool addressable = descriptor.memType == NVBUF_MEM_CUDA_DEVICE && storage_->rows;
  entry_.dataPtr = addressable ? storage_->rows.get() : reinterpret_cast<void*>(kPitchAlignment);
}

void Surface::write(const residual::FrameView& picture) {
  if (storage_) storage_->write(picture);
}

}  // namespace nvmm_stand_in

using namespace nvmm_stand_in;
using Reference = Access::Reference;

int NvBufSurfaceMapEglImage(NvBufSurface* surface, int index) {
  void*& image = surface->surfaceList[index].mappedAddr.eglImage;
  require(image == nullptr, "a surface was mapped twice");
  const auto storage = Access::storage(surface->surfaceList[index]);
  if (!storage || ledger().fail_map.exchange(false)) return -1;
  image = new Reference{storage};
  ++ledger().maps;
  return 0;
}

int NvBufSurfaceUnMapEglImage(NvBufSurface* surface, int index) {
  void* image = std::exchange(surface->surfaceList[index].mappedAddr.eglImage, nullptr);
  require(image != nullptr, "a surface was unmapped that was not mapped");
  const std::unique_ptr<Reference> storage(static_cast<Reference*>(image));
  require(*storage->registrations == 0, "a surface was unmapped while it was registered");
  ++ledger().unmaps;
  return 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuGraphicsEGLRegisterImage(CUgraphicsResource* resource, EGLImageKHR image, unsigned) {
  CUcontext current = nullptr;
  DRIVER(cuCtxGetCurrent, &current);
  require(current != nullptr, "an image was registered with no context current");
  if (ledger().fail_registration.exchange(false)) return CUDA_ERROR_INVALID_VALUE;
  auto* storage = new Reference(*static_cast<Reference*>(image));
  ++*storage->registrations;
  ++ledger().registrations;
  *resource = reinterpret_cast<CUgraphicsResource>(storage);
  return CUDA_SUCCESS;
}

CUresult cuGraphicsResourceGetMappedEglFrame(CUeglFrame* frame, CUgraphicsResource resource,
                                             unsigned, unsigned) {
  if (ledger().fail_frame.exchange(false)) return CUDA_ERROR_INVALID_VALUE;
  *frame = reinterpret_cast<Reference*>(resource)->storage->frame;
  return CUDA_SUCCESS;
}

CUresult cuGraphicsUnregisterResource(CUgraphicsResource resource) {
  const std::unique_ptr<Reference> storage(reinterpret_cast<Reference*>(resource));
  --*storage->registrations;
  ++ledger().unregistrations;
  return CUDA_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
