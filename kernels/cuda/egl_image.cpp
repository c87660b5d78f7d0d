#include "cuda/egl_image.hpp"

#if __has_include(<EGL/egl.h>) && __has_include(<cudaEGL.h>)
#define EGL_NO_X11
#include <cudaEGL.h>

// These are looked up on use, so that a driver without EGL still serves every other route.
#define RESIDUAL_EGL_FUNCTION(name) reinterpret_cast<decltype(&::name)>(find_function(#name))

namespace residual::cuda {
namespace {

class RegisteredImage final : public EglImage {
 public:
  RegisteredImage(const Context& context, void* image) {
    const Context::Current current(context);
    const auto unregister = RESIDUAL_EGL_FUNCTION(cuGraphicsUnregisterResource);
    CUgraphicsResource resource = nullptr;
    // Some Tegra drivers refuse the read-only flag.
    check(RESIDUAL_EGL_FUNCTION(cuGraphicsEGLRegisterImage)(&resource, image,
                                                            CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE),
          "cuGraphicsEGLRegisterImage");
    resource_ = context.own(resource, "cuGraphicsUnregisterResource", unregister);

    CUeglFrame frame = {};
    check(RESIDUAL_EGL_FUNCTION(cuGraphicsResourceGetMappedEglFrame)(&frame, resource, 0, 0),
          "cuGraphicsResourceGetMappedEglFrame");
    view_.width = static_cast<int>(frame.width);
    view_.height = static_cast<int>(frame.height);
    if (frame.frameType == CU_EGL_FRAME_TYPE_PITCH) {
      view_.memory = Memory::Device;
      view_.data = frame.frame.pPitch[0];
      view_.stride = frame.pitch;
    } else {
      open_surface(context, frame.frame.pArray[0]);
    }
  }

  FrameView view() const override { return view_; }

 private:
  void open_surface(const Context& context, CUarray array) {
    CUDA_RESOURCE_DESC description = {};
    description.resType = CU_RESOURCE_TYPE_ARRAY;
    description.res.array.hArray = array;
    RESIDUAL_CUDA(cuSurfObjectCreate, &view_.surface, &description);
    view_.memory = Memory::Surface;
    surface_ = context.own(&view_.surface, "cuSurfObjectDestroy", [](const CUsurfObject* surface) {
      return driver().cuSurfObjectDestroy(*surface);
    });
  }

  FrameView view_;
  std::shared_ptr<CUgraphicsResource_st> resource_;
  std::shared_ptr<CUsurfObject> surface_;
};

}  // namespace

std::unique_ptr<EglImage> register_egl_image(const Context& context, void* image) {
  return std::make_unique<RegisteredImage>(context, image);
}

}  // namespace residual::cuda

#else

std::unique_ptr<residual::cuda::EglImage> residual::cuda::register_egl_image(
    const Context& /*context*/, void* /*image*/) {
  throw CudaError("this build cannot read EGL images: it was compiled without EGL's headers");
}

#endif
