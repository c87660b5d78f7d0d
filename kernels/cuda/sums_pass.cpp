// Pass::Sums on a GPU. Its kernels are in device/sums_pass.cuh and device/evidence_pass.cuh.

#include "cuda/evidence.hpp"
#include "cuda/patch_kernel.hpp"
#include "cuda/results.hpp"

namespace residual::cuda {
namespace {

using Clock = std::chrono::steady_clock;

/// Whether `arrived()` comes true within `spin`, which loses the time that it took.
template <typename Arrived>
bool spin_for(Arrived arrived, std::chrono::nanoseconds& spin) {
  if (arrived()) return true;
  const auto deadline = Clock::now() + spin;
  while ((spin = deadline - Clock::now()).count() > 0) {
    if (arrived()) return true;
  }
  return false;
}

class SumsPass final : public Worker {
 public:
  SumsPass(const Gpu& gpu, Transport& transport)
      : gpu_(gpu),
        transport_(transport),
        sums_kernel_(gpu, transport, "residual_sums"),
        evidence_kernel_(gpu, transport, "residual_evidence") {}

  void start(const Tasks& tasks, const Analysis& analysis) override {
    for (const Task& task : tasks) {
      if (task.boxes.size > 0) throw Error("boxes are not measured on a GPU yet");
    }
    launched_ = 0;
    for (std::size_t first = 0; first < tasks.size();) {
      if (launches_.size() == launched_) launches_.emplace_back();
      Launched& launched = launches_[launched_++];
      launch(launched, first, analysis);
      first += launched.frames;
    }
  }

  bool poll(std::chrono::nanoseconds spin) override {
    for (std::size_t i = 0; i < launched_; ++i) {
      if (!spin_for([&] { return launches_[i].arrived(launches_[i].frames); }, spin)) return false;
    }
    return true;
  }

  /// It reads each result while the GPU is still at work on later ones.
  void finish(std::vector<Outcome>& outcomes, std::chrono::nanoseconds spin) override {
    const auto wait_until = [&](auto arrived) {
      if (!spin_for(arrived, spin)) transport_.wait();
      if (!arrived()) throw CudaError("a CUDA kernel ended without storing its sums");
    };
    Outcome* outcome = outcomes.data();
    for (std::size_t i = 0; i < launched_; ++i) {
      Launched& launched = launches_[i];
      for (int frame = 0; frame < launched.frames; ++frame, ++outcome) {
        wait_until([&] { return launched.evidence.has_thumbnail(frame); });
        launched.evidence.take_thumbnail(frame, outcome->evidence.thumbnail);
        wait_until([&] { return launched.evidence.arrived(frame + 1); });
        launched.evidence.take_rest(frame, outcome->evidence);
        for (int part = 0; part < launched.sums.parts(); ++part) {
          wait_until([&] { return launched.sums.has_part(frame, part); });
          launched.sums.take(frame, part, outcome->evidence.mask.get(), *outcome);
        }
      }
    }
  }

 private:
  struct Launched {
    int frames = 0;
    Results sums;
    EvidenceResults evidence;

    bool arrived(int count) { return evidence.arrived(count) && sums.arrived(count); }
  };

  void launch(Launched& launched, std::size_t first, const Analysis& analysis) {
    PatchKernel& kernel = analysis.wants_evidence() ? evidence_kernel_ : sums_kernel_;
    const int frames = launched.frames = kernel.count_alike(first);
    EvidenceLaunch launch;  // The kernel for sums alone takes only the start of it.
    const std::int64_t peak = kernel.plan(launch, first, frames, analysis);
    launched.sums.expect(gpu_.context, transport_.stream(), analysis.request.bank, peak, frames,
                         launch);
    launched.evidence.expect(gpu_.context, transport_, first, frames, analysis, launch);
    kernel.run(launch, first, frames);
  }

  const Gpu& gpu_;
  Transport& transport_;
  PatchKernel sums_kernel_;
  PatchKernel evidence_kernel_;
  std::vector<Launched> launches_;  ///< It never shrinks.
  std::size_t launched_ = 0;
};

}  // namespace

std::unique_ptr<Worker> make_sums_pass(const Gpu& gpu, Transport& transport) {
  return std::make_unique<SumsPass>(gpu, transport);
}

}  // namespace residual::cuda
