#pragma once

#include <cstring>
#include <deque>

#include "cuda/context.hpp"
#include "residual/cuda.hpp"
#include "support/random_cases.hpp"

namespace residual::test {

/// A copy of a picture in one kind of memory.
class PlacedPicture {
 public:
  PlacedPicture(cuda::Device& device, const Picture& picture, Memory memory) {
    const void* bytes = picture.bytes.data();
    if (memory == Memory::Surface) {
      place_in_array(device, picture);
      return;
    }
    if (memory != Memory::Host && memory != Memory::Pageable) {
      storage_ = device.allocate(memory, picture.bytes.size());
      if (memory == Memory::Device) {
        device.upload(storage_.get(), bytes, picture.bytes.size());
      } else {
        std::memcpy(storage_.get(), bytes, picture.bytes.size());
      }
      bytes = storage_.get();
    }
    view_ = picture.view(bytes, memory);
  }

  const FrameView& view() const { return view_; }

 private:
  template <typename Function>
  static Function* driver_function(const char* name) {
    return reinterpret_cast<Function*>(cuda::find_function(name));
  }

  void place_in_array(cuda::Device& device, const Picture& picture) {
    const cuda::Context context(
        {std::shared_ptr<void>(), static_cast<CUcontext>(device.context())});
    const cuda::Context::Current current(context);
    const std::size_t row = row_bytes(picture.sampling, picture.width);
    const std::size_t pixel = row / picture.width;

    // The element types that a camera's arrays have.
    CUDA_ARRAY3D_DESCRIPTOR shape = {};
    const bool words = picture.sampling.encoding == Encoding::Word;
    shape.Format = words ? CU_AD_FORMAT_UNSIGNED_INT16 : CU_AD_FORMAT_UNSIGNED_INT8;
    shape.NumChannels = words || pixel == 3 ? 1 : pixel;
    shape.Width = pixel == 3 ? row : picture.width;
    shape.Height = picture.height;
    shape.Flags = CUDA_ARRAY3D_SURFACE_LDST;
    CUDA_RESOURCE_DESC resource = {};
    CUarray& array = resource.res.array.hArray;
    cuda::check(driver_function<decltype(cuArray3DCreate)>("cuArray3DCreate_v2")(&array, &shape),
                "cuArray3DCreate");

    CUDA_MEMCPY2D copy = {};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = picture.view().data;
    copy.srcPitch = picture.stride;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array;
    copy.WidthInBytes = row;
    copy.Height = picture.height;
    const cuda::Stream stream = context.make_stream();
    RESIDUAL_CUDA(cuMemcpy2DAsync, &copy, stream.get());
    RESIDUAL_CUDA(cuStreamSynchronize, stream.get());

    view_ = {nullptr, 0, picture.width, picture.height, picture.sampling, Memory::Surface};
    RESIDUAL_CUDA(cuSurfObjectCreate, &view_.surface, &resource);
    storage_ = context.own(array, "cuArrayDestroy", [surface = view_.surface](CUarray owned) {
      cuda::driver().cuSurfObjectDestroy(surface);
      return driver_function<decltype(cuArrayDestroy)>("cuArrayDestroy")(owned);
    });
  }

  std::shared_ptr<void> storage_;
  FrameView view_;
};

/// Puts pictures in each of `memories` in turn, and keeps as many as can be in flight.
inline auto placing_in(const std::shared_ptr<cuda::Device>& device,
                       const std::vector<Memory>& memories) {
  struct Kept {
    std::shared_ptr<cuda::Device> device;
    std::deque<PlacedPicture> placed = {};
  };
  const auto kept = std::make_shared<Kept>(Kept{device});
  return [=, turn = 0U](const Picture& picture) mutable {
    const Memory memory = memories[turn++ % memories.size()];
    if (kept->placed.size() > cuda::kDefaultStreams) kept->placed.pop_front();
    return kept->placed.emplace_back(*kept->device, picture, memory).view();
  };
}

}  // namespace residual::test
