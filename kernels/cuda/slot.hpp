#pragma once

#include <chrono>
#include <optional>

#include "cuda/kernels.hpp"
#include "cuda/results.hpp"
#include "cuda/tuning.hpp"
#include "residual/cuda.hpp"

namespace residual::cuda {

/// What the slots of one engine have in common.
struct Gpu {
  /// Not an aggregate: GCC 11 would leak the other members if loading the kernels threw.
  Gpu(Context its_context, DeviceInfo its_info, const Tuning& its_tuning)
      : context(std::move(its_context)),
        info(std::move(its_info)),
        tuning(its_tuning),
        kernels(context, info.shared_bytes_per_block) {}

  Context context;
  DeviceInfo info;
  Tuning tuning;
  Kernels kernels;
};

/// The streams and memory for one frame in flight. Slots share nothing that changes, so frames
/// with different filters or sizes can overlap.
class Slot {
 public:
  /// The context must be current.
  explicit Slot(const Gpu& gpu);
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot();

  void start(const FrameView& frame, const Request& request);
  bool poll(std::chrono::nanoseconds patience);
  /// Spins for up to `patience`, and then sleeps.
  void finish(FrameSums& sums, std::chrono::nanoseconds patience);

  void residual(const FrameView& frame, const Filter& filter, const std::optional<Rect>& roi,
                ResidualMatrix& matrix);

 private:
  Launch prepare(Memory memory, const Plane& plane, const Bank& bank, Grid grid, Output output);
  void upload(const Bank& bank, const Target& target);
  void enqueue(FrameView frame, const Plane& plane, Launch& launch);
  void enqueue_in_bands(const FrameView& frame, const Plane& plane, Launch& launch);
  void attach_managed(CUmemAttach_flags owner);
  bool spin(std::chrono::nanoseconds patience);
  void sleep_until_idle();
  void abandon() noexcept;

  template <typename Work>
  void abandon_on_failure(Work work);

  const Gpu& gpu_;
  Stream stream_;
  Stream copy_stream_;
  Event event_;

  std::optional<Bank> uploaded_bank_;
  Target target_;
  std::int64_t peak_ = 0;
  Scratch programs_{Memory::Device};
  Scratch staging_{Memory::Device};
  Scratch matrix_{Memory::Device};
  Results results_;

  CUdeviceptr managed_ = 0;  ///< The frame's allocation, while the host may not touch it.
  std::uint64_t copied_bytes_ = 0;
};

}  // namespace residual::cuda
