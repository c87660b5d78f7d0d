#pragma once

#include <vector>

#include "cuda/gpu.hpp"

namespace residual::cuda {

/// Brings one submission's frames within the GPU's reach: it has the streams, copies host frames
/// and attaches managed memory. It knows nothing of what the kernels compute.
class Transport {
 public:
  /// The context must be current, as it must from open() to close(). Only short work may be
  /// `urgent`, as it goes ahead of inference.
  Transport(const Gpu& gpu, bool urgent);

  /// Where a pass queues its kernels.
  CUstream stream() const { return stream_.get(); }

  /// For one kernel that reads the frames that have boxes, beside those on stream() if it can. It
  /// follows the last such kernel, and the rows that have been copied.
  CUstream stream_for_boxes();

  void open(const Tasks& tasks);

  /// The open tasks, with frames that the GPU can address. A staged one is in device memory.
  const Tasks& tasks() const { return tasks_; }

  /// Whether a task's rows reach the GPU only through copy_rows().
  bool is_staged(std::size_t task) const { return staging_[task].bytes > 0; }
  std::uint64_t copied_bytes(std::size_t task) const { return staging_[task].bytes; }

  /// Makes a staged frame's rows above `end` readable by the kernels that are queued from now on.
  void copy_rows(std::size_t task, int end);

  /// For memory that submissions hand on to each other. The kernels that are queued from now on
  /// wait for `last_user`, if there is one, and this transport's stream takes its place.
  void follow(Stream& last_user);

  /// To be called once every kernel is queued.
  void close();

  /// If so, the host may not touch the frames until wait() has returned.
  bool holds_managed_memory() const { return !managed_.empty(); }

  bool idle() const;

  /// Sleeps until all that is queued has finished.
  void wait();

  /// Lets go of the frames, whatever has failed.
  void drain() noexcept;

 private:
  /// A host frame's copy on the device.
  struct Staging {
    Scratch memory{Memory::Device};
    CUDA_MEMCPY2D copy = {};  ///< Of the next rows.
    int copied_rows = 0;
    std::uint64_t bytes = 0;  ///< 0 if the frame is read in place.
  };

  void stage(Task& task, Staging& staging);
  void read_in_place(FrameView& frame);
  void order(CUstream first, CUstream then);

  const Gpu& gpu_;
  Stream stream_;
  Stream copy_stream_;        ///< It takes the kernel for boxes too.
  bool two_streams_ = false;  ///< Whether it has, for the open tasks.
  Event event_;

  Tasks tasks_;
  std::vector<Staging> staging_;      ///< For each task. It never shrinks.
  std::vector<CUdeviceptr> managed_;  ///< The allocations that are attached to `stream_`.
};

}  // namespace residual::cuda
