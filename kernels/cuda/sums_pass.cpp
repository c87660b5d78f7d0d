// Pass::Sums on a GPU. Its kernels are in device/: sums_pass, evidence_pass and mixed.cuh.

#include "cuda/box_sums.hpp"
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
        uploads_(gpu.context),
        sums_kernel_(gpu, transport, uploads_, "residual_sums"),
        evidence_kernel_(gpu, transport, uploads_, "residual_evidence"),
        boxes_(gpu, transport) {}

  void start(const Tasks& /*tasks*/, const Analysis& analysis) override {
    boxes_.start(analysis.request.bank);  // First, as it takes the host longer to decode.
    sort_into_sets(transport_, sets_);
    if (results_.size() < sets_.size()) results_.resize(sets_.size());
    for (std::size_t first = 0; first < sets_.size();) {
      int count = 1;
      while (count < kMaxSetsPerLaunch && first + count < sets_.size() &&
             sets_[first].may_join(sets_[first + count])) {
        ++count;
      }
      launch(first, count, analysis);
      first += count;
    }
    boxes_.count_residuals();
  }

  bool poll(std::chrono::nanoseconds spin) override {
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      if (!spin_for([&] { return results_[i].arrived(sets_[i].size); }, spin)) return false;
    }
    return spin_for([&] { return boxes_.arrived(boxes_.boxes()); }, spin);
  }

  /// It reads each result while the GPU is still at work on later ones.
  void finish(std::vector<Outcome>& outcomes, std::chrono::nanoseconds spin) override {
    const auto wait_until = [&](auto arrived) {
      if (!spin_for(arrived, spin)) transport_.wait();
      if (!arrived()) throw CudaError("a CUDA kernel ended without storing its sums");
    };
    boxes_.take(outcomes, [&](int boxes) { wait_until([&] { return boxes_.arrived(boxes); }); });
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      SetResults& results = results_[i];
      for (int frame = 0; frame < sets_[i].size; ++frame) {
        Outcome& outcome = outcomes[sets_[i].tasks[frame]];
        wait_until([&] { return results.evidence.has_thumbnail(frame); });
        results.evidence.take_thumbnail(frame, outcome.evidence.thumbnail);
        wait_until([&] { return results.evidence.arrived(frame + 1); });
        results.evidence.take_rest(frame, outcome.evidence);
        for (int part = 0; part < results.sums.parts(); ++part) {
          wait_until([&] { return results.sums.has_part(frame, part); });
          results.sums.take(frame, part, outcome.evidence.mask.get(), outcome);
        }
      }
    }
  }

 private:
  struct SetResults {
    Results sums;
    EvidenceResults evidence;

    bool arrived(int frames) { return evidence.arrived(frames) && sums.arrived(frames); }
  };

  /// Queues `count` sets that may join each other.
  void launch(std::size_t first, int count, const Analysis& analysis) {
    PatchKernel& kernel = analysis.wants_evidence() ? evidence_kernel_ : sums_kernel_;
    const FrameSet* sets = &sets_[first];
    const std::int64_t mixed_samples = count > 1 ? count_samples(sets, count) : 0;
    bool equal_blocks = true;
    for (int i = 0; i < count; ++i) {
      // The kernel for sums alone takes only the start of it.
      EvidenceLaunch& launch = mixed_.sets[i] = {};
      SetResults& results = results_[first + i];
      const std::int64_t peak = kernel.plan(launch, sets[i], analysis, mixed_samples);
      results.sums.expect(gpu_.context, transport_.stream(), analysis.request.bank, peak,
                          sets[i].size, launch);
      results.evidence.expect(gpu_.context, transport_, uploads_, sets[i], analysis, launch);
      equal_blocks &= launch.layout.warps == mixed_.sets->layout.warps;
    }
    if (count > 1 && equal_blocks) return kernel.run(mixed_, sets, count);
    for (int i = 0; i < count; ++i) kernel.run(mixed_.sets[i], sets[i]);
  }

  std::int64_t count_samples(const FrameSet* sets, int count) const {
    std::int64_t samples = 0;
    for (int i = 0; i < count; ++i) {
      const Rect& region = transport_.tasks()[sets[i].tasks.front()].plane.region;
      samples += std::int64_t{sets[i].size} * region.width * region.height;
    }
    return samples;
  }

  const Gpu& gpu_;
  Transport& transport_;
  Uploads uploads_;
  PatchKernel sums_kernel_;
  PatchKernel evidence_kernel_;
  BoxSums boxes_;
  MixedLaunch mixed_;
  std::vector<FrameSet> sets_;
  std::vector<SetResults> results_;  ///< For each set. It never shrinks.
};

}  // namespace

std::unique_ptr<Worker> make_sums_pass(const Gpu& gpu, Transport& transport) {
  return std::make_unique<SumsPass>(gpu, transport);
}

}  // namespace residual::cuda
