#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "residual/engine.hpp"

/// The CUDA back end. Using it needs no CUDA header, and the driver is loaded on first use.
namespace residual::cuda {

inline constexpr int kDefaultStreams = 4;

struct DeviceInfo {
  std::string name;
  int ordinal = 0;
  int compute_capability = 0;  ///< 87 for sm_87.
  int multiprocessors = 0;
  int shared_bytes_per_block = 0;
  bool integrated = false;  ///< It shares the host's memory, as on Jetson.
  bool has_managed_memory = false;
  bool concurrent_managed_access = false;
  bool reads_pageable_memory = false;
};

/// An EGL image that is registered with CUDA for as long as this object lives.
class RESIDUAL_API EglImage {
 public:
  virtual ~EglImage() = default;

  /// The first plane, in Memory::Device or Memory::Surface. The caller fills in `sampling`.
  virtual FrameView view() const = 0;
};

/// A CUDA context. Any thread may call it, and that thread's current context is left as it was.
/// Whatever it hands out keeps it alive.
class RESIDUAL_API Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;

  /// The CUcontext.
  virtual void* context() const = 0;

  /// An engine with up to `streams` frames in flight, from 1 to kMaxStreams.
  virtual std::unique_ptr<Engine> make_engine(int streams) = 0;

  /// Memory::Mapped or Memory::Unified, both page-aligned, or Memory::Device.
  virtual std::shared_ptr<void> allocate(Memory memory, std::size_t bytes) = 0;

  /// Copies host bytes to device memory, and waits for them.
  virtual void upload(void* device, const void* host, std::size_t bytes) = 0;

  /// Registers an EGLImageKHR, which must outlive the result.
  virtual std::unique_ptr<EglImage> register_egl_image(void* image) = 0;
};

/// Hears of the first CUDA call that fails where nothing can be thrown, as when memory is freed. If
/// the cause also spoils a frame, that frame still gets its CudaError. Any thread may call it, for
/// as long as anything that the device made is alive.
using WarningHandler = std::function<void(const CudaError&)>;

/// Opens a device's primary context. Throws CudaError with the reason if there is no driver or no
/// such device, or the library was built without CUDA. A later call tries again.
RESIDUAL_API std::shared_ptr<Device> open_device(int ordinal = 0);
RESIDUAL_API std::shared_ptr<Device> open_device(int ordinal, WarningHandler on_warning);

/// Works in someone else's CUcontext, and holds `owner` to keep that context alive.
RESIDUAL_API std::shared_ptr<Device> borrow_context(void* context, std::shared_ptr<void> owner);
RESIDUAL_API std::shared_ptr<Device> borrow_context(void* context, std::shared_ptr<void> owner,
                                                    WarningHandler on_warning);

}  // namespace residual::cuda
