#include "cuda/engine.hpp"

#include <atomic>
#include <deque>
#include <vector>

#include "cuda/slot.hpp"
#include "residual/limits.hpp"

namespace residual::cuda {
namespace {

/// A ring of slots. The submitter owns the free ones and the collector the busy ones.
class CudaEngine final : public Engine {
 public:
  CudaEngine(const Context& context, const DeviceInfo& info, int streams, const Tuning& tuning)
      : gpu_(context, info, tuning), slot_of_frame_(streams) {
    for (int i = 0; i < streams; ++i) slots_.emplace_back(gpu_);
  }

  std::string name() const override { return gpu_.info.name; }
  int depth() const override { return static_cast<int>(slots_.size()); }

  void submit(const FrameView& frame, const Request& request) override {
    if (submitted_ - collected_ == slots_.size()) throw Error("the engine's queue is full");
    // Frames that do not overlap all take the first slot, whose stream and memory are warm.
    const std::size_t slot =
        submitted_ == collected_ ? 0 : (slot_of(submitted_ - 1) + 1) % slots_.size();
    slots_[slot].start(frame, request);
    slot_of(submitted_) = slot;
    ++submitted_;
  }

  bool poll(std::chrono::nanoseconds patience) override { return oldest().poll(patience); }

  void collect(FrameSums& sums) override {
    Slot& slot = oldest();
    try {
      slot.finish(sums, gpu_.tuning.spin * (submitted_ - collected_));
    } catch (...) {
      ++collected_;
      throw;
    }
    ++collected_;
  }

  void residual(const FrameView& frame, const Filter& filter, const std::optional<Rect>& roi,
                ResidualMatrix& matrix) override {
    if (submitted_ != collected_) throw Error("the engine's queue is not empty");
    slots_.front().residual(frame, filter, roi, matrix);
  }

 private:
  std::size_t& slot_of(std::uint64_t frame) { return slot_of_frame_[frame % slots_.size()]; }

  Slot& oldest() {
    if (submitted_ == collected_) throw Error("the engine's queue is empty");
    return slots_[slot_of(collected_)];
  }

  Gpu gpu_;
  std::deque<Slot> slots_;
  std::vector<std::size_t> slot_of_frame_;
  std::atomic<std::uint64_t> submitted_ = 0;
  std::atomic<std::uint64_t> collected_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Context& context, const DeviceInfo& info, int streams,
                                    const Tuning& tuning) {
  if (streams < 1 || streams > kMaxStreams) {
    throw Error("streams must be from 1 to " + std::to_string(kMaxStreams) + ", not " +
                std::to_string(streams));
  }
  const Context::Current current(context);
  return std::make_unique<CudaEngine>(context, info, streams, tuning);
}

}  // namespace residual::cuda
