#include "cuda/transport.hpp"

#include "cuda/launch.hpp"

namespace residual::cuda {

Transport::Transport(const Gpu& gpu, bool urgent)
    : gpu_(gpu),
      stream_(urgent ? gpu.context.make_urgent_stream() : gpu.context.make_stream()),
      copy_stream_(urgent ? gpu.context.make_urgent_stream() : gpu.context.make_stream()),
      event_(gpu.context.make_event()) {}

void Transport::open(const Tasks& tasks) {
  tasks_ = tasks;
  two_streams_ = false;
  if (staging_.size() < tasks.size()) staging_.resize(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    FrameView& frame = tasks_[i].frame;
    staging_[i].bytes = 0;
    // Its blocks read nothing, and report zeros.
    if (tasks[i].plane.region.empty() && tasks[i].boxes.size == 0) continue;
    const bool staged = frame.memory == Memory::Host;
    if (frame.producer_stream) {
      order(static_cast<CUstream>(*frame.producer_stream), (staged ? copy_stream_ : stream_).get());
    }
    staged ? stage(tasks_[i], staging_[i]) : read_in_place(frame);
  }
}

/// Only the region's rows and columns are copied, unless there are boxes. They keep their places in
/// their segments, so a mask or a history suits a source's frames on any route.
void Transport::stage(Task& task, Staging& staging) {
  const bool whole = task.boxes.size > 0;
  const Plane copied = whole ? select_plane(task.frame, std::nullopt) : task.plane;
  const Rect& region = copied.region;
  const std::size_t width = static_cast<std::size_t>(region.width) * task.plane.sampling.step;
  const int left = region.x % kSegment;
  const std::size_t indent = static_cast<std::size_t>(left) * task.plane.sampling.step;
  const std::size_t pitch = (indent + width + kChunkBytes - 1) / kChunkBytes * kChunkBytes;
  if (staging.memory.reserve(gpu_.context, stream(), pitch * region.height)) {
    RESIDUAL_CUDA(cuStreamSynchronize, stream());  // The zeroing must not overtake a copy.
  }
  CUDA_MEMCPY2D& copy = staging.copy;
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = copied.region_row(task.frame, 0);
  copy.srcPitch = task.frame.stride * task.plane.row_step;
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.dstDevice = device_address(staging.memory.as<void>()) + indent;
  copy.dstPitch = pitch;
  copy.WidthInBytes = width;
  staging.copied_rows = 0;
  staging.bytes = width * region.height;

  task.plane = {task.plane.sampling, 0, 1,
                whole ? task.plane.region : Rect{left, 0, region.width, region.height}};
  task.plane.sampling.mosaic = false;
  task.frame = {staging.memory.as<void>(), static_cast<std::ptrdiff_t>(pitch),
                left + region.width,       region.height,
                task.plane.sampling,       Memory::Device};
}

void Transport::read_in_place(FrameView& frame) {
  if (frame.memory == Memory::Pageable && !gpu_.info.reads_pageable_memory) {
    throw Error(gpu_.info.name + " cannot read ordinary host memory in place");
  }
  if (frame.memory == Memory::Mapped) frame.data = mapped_address(frame.data);
  if (frame.memory == Memory::Unified && !gpu_.info.concurrent_managed_access) {
    // On such a GPU, managed memory belongs either to one stream or to the host.
    CUdeviceptr allocation = 0;
    RESIDUAL_CUDA(cuMemGetAddressRange, &allocation, nullptr, device_address(frame.data));
    managed_.push_back(allocation);
    RESIDUAL_CUDA(cuStreamAttachMemAsync, stream(), allocation, 0, CU_MEM_ATTACH_SINGLE);
  }
}

void Transport::copy_rows(std::size_t task, int end) {
  Staging& staging = staging_[task];
  if (end <= staging.copied_rows) return;
  CUDA_MEMCPY2D& copy = staging.copy;
  copy.Height = end - staging.copied_rows;
  RESIDUAL_CUDA(cuMemcpy2DAsync, &copy, copy_stream_.get());
  order(copy_stream_.get(), stream());
  copy.srcHost = static_cast<const std::uint8_t*>(copy.srcHost) + copy.Height * copy.srcPitch;
  copy.dstDevice += copy.Height * copy.dstPitch;
  staging.copied_rows = end;
}

CUstream Transport::stream_for_boxes() {
  if (holds_managed_memory()) {  // No other stream may read it.
    order(copy_stream_.get(), stream());
    return stream();
  }
  for (const Task& task : tasks_) {
    if (task.boxes.size == 0 || !task.frame.producer_stream) continue;
    order(static_cast<CUstream>(*task.frame.producer_stream), copy_stream_.get());
  }
  two_streams_ = true;
  return copy_stream_.get();
}

/// Makes what is queued on `then` from now on wait for what is on `first` already.
void Transport::order(CUstream first, CUstream then) {
  RESIDUAL_CUDA(cuEventRecord, event_.get(), first);
  RESIDUAL_CUDA(cuStreamWaitEvent, then, event_.get(), 0);
}

void Transport::follow(Stream& last_user) {
  if (last_user == stream_) return;
  if (last_user) order(last_user.get(), stream());
  last_user = stream_;
}

void Transport::close() {
  for (Task& task : tasks_) task.history.reset();  // An idle transport must not keep it alive.
  for (const CUdeviceptr allocation : managed_) {
    RESIDUAL_CUDA(cuStreamAttachMemAsync, stream(), allocation, 0, CU_MEM_ATTACH_HOST);
  }
}

bool Transport::idle() const {
  const auto has_ended = [&](const Stream& queue) {
    return RESIDUAL_CUDA_ATTEMPT(gpu_.context, cuStreamQuery, queue.get()) != CUDA_ERROR_NOT_READY;
  };
  return has_ended(stream_) && (!two_streams_ || has_ended(copy_stream_));
}

void Transport::wait() {
  const Context::Current current(gpu_.context);
  if (two_streams_) order(copy_stream_.get(), stream());
  RESIDUAL_CUDA(cuEventRecord, event_.get(), stream());
  RESIDUAL_CUDA(cuEventSynchronize, event_.get());
  managed_.clear();
}

void Transport::drain() noexcept {
  for (const CUdeviceptr allocation : managed_) {
    RESIDUAL_CUDA_ATTEMPT(gpu_.context, cuStreamAttachMemAsync, stream(), allocation, 0,
                          CU_MEM_ATTACH_HOST);
  }
  RESIDUAL_CUDA_ATTEMPT(gpu_.context, cuStreamSynchronize, copy_stream_.get());
  RESIDUAL_CUDA_ATTEMPT(gpu_.context, cuStreamSynchronize, stream());
  managed_.clear();
}

}  // namespace residual::cuda
