// Pass::Srm on a GPU. Its kernels are in device/srm_pass.cuh.

#include <algorithm>

#include "cuda/plan.hpp"
#include "cuda/srm_launch.hpp"
#include "cuda/transport.hpp"

namespace residual::cuda {
namespace {

int parts_of(int whole, int part) {
  return (whole + part - 1) / part;
}

int shared_bytes_of(const Sweep& sweep, int warps) {
  return sweep.counts * static_cast<int>(sizeof(std::uint32_t)) + warps * sweep.rows * sweep.pitch;
}

Sweep plan_sweep(const srm::Family& family, srm::Scan scan, const Rect& region, int longest) {
  const srm::Class& its_class = srm::kClasses[family.class_id];
  const bool down = scan == srm::kVertical;
  const int margin = its_class.side - 1;
  Sweep sweep;
  sweep.class_id = family.class_id;
  sweep.scan = scan;
  sweep.multiplier = level_multiplier(family);
  sweep.counts = its_class.histograms() * srm::kBins;
  sweep.counts_at = family.counts_at + scan * sweep.counts;

  sweep.lines = (down ? region.width : region.height) - margin;
  sweep.line_length = (down ? region.height : region.width) - margin - (srm::kOrder - 1);
  const int stretches = parts_of(sweep.line_length, longest);
  sweep.swath_length = parts_of(sweep.line_length, stretches);
  sweep.swaths_across = Divisor::of(parts_of(sweep.lines, kWarp));
  sweep.swaths = sweep.swaths_across.value * stretches;

  const int along = sweep.swath_length + margin + srm::kOrder - 1;
  sweep.cols = Divisor::of(down ? kWarp + margin : along);
  sweep.rows = down ? along : kWarp + margin;
  // With an odd number of words in a row, the lanes of a horizontal scan read different banks.
  sweep.pitch = 4 * (parts_of(sweep.cols.value, 4) | 1);
  return sweep;
}

bool one_launch_serves(const Task& a, const Task& b) {
  const auto shape = [](const Task& task) {
    const FrameView& frame = task.frame;
    const Rect& region = task.plane.region;
    return std::tie(frame.memory, frame.width, frame.height, frame.stride, task.plane.sampling,
                    region.x, region.y, region.width, region.height);
  };
  return shape(a) == shape(b);
}

class SrmPass final : public Worker {
 public:
  SrmPass(const Gpu& gpu, Transport& transport)
      : gpu_(gpu),
        transport_(transport),
        count_kernel_(gpu.kernel("residual_srm_count")),
        feature_kernel_(gpu.kernel("residual_srm_features")) {}

  void start(const Tasks& tasks, const Analysis& analysis) override {
    use(srm::layout_of(*analysis.model));
    const std::size_t most = std::min<std::size_t>(tasks.size(), kMaxFramesPerSet);
    counts_.reserve(gpu_.context, stream(), most * layout_->counts * sizeof(std::uint32_t));
    features_.reserve(gpu_.context, stream(), tasks.size() * layout_->features * sizeof(float));
    for (std::size_t first = 0, end = 0; first < tasks.size(); first = end) {
      for (; end < std::min(tasks.size(), first + most); ++end) {
        if (!one_launch_serves(tasks[first], tasks[end])) break;
        if (transport_.is_staged(end)) transport_.copy_rows(end, tasks[end].plane.region.height);
      }
      count(&tasks[first], static_cast<int>(end - first));
      make_features(tasks[first].plane.region, first, static_cast<int>(end - first));
    }
  }

  /// The features carry no stamp, so they are whole only once the stream is idle.
  bool poll(std::chrono::nanoseconds /*spin*/) override { return false; }

  void finish(std::vector<Outcome>& outcomes, std::chrono::nanoseconds /*spin*/) override {
    transport_.wait();
    const float* next = features_.as<float>();
    for (Outcome& outcome : outcomes) {
      outcome.features.assign(next, next + layout_->features);
      next += layout_->features;
    }
  }

 private:
  CUstream stream() const { return transport_.stream(); }

  void use(const srm::Layout& layout) {
    if (layout_ == &layout) return;
    const auto upload = [&](Scratch& memory, const void* from, std::size_t bytes) {
      memory.reserve(gpu_.context, stream(), bytes);
      RESIDUAL_CUDA(cuMemcpyHtoDAsync, device_address(memory.as<void>()), from, bytes, stream());
    };
    upload(first_bins_, &layout.first_bins, sizeof layout.first_bins);
    upload(parts_, layout.parts.data(), layout.parts.size() * sizeof(srm::Part));
    layout_ = &layout;

    // The costliest go first, so that the last blocks to run are short ones.
    families_ = layout.families;
    std::stable_sort(families_.begin(), families_.end(), [](const auto& a, const auto& b) {
      return srm::kClasses[a.class_id].residuals > srm::kClasses[b.class_id].residuals;
    });
  }

  void count(const Task* tasks, int frames) {
    const Rect& region = tasks->plane.region;
    const tuning::Swaths& sizes = gpu_.sizes.srm;
    CountLaunch launch;
    launch.pixels = plan_pixels(tasks->frame, tasks->plane);
    launch.sampling = tasks->plane.sampling;
    launch.width = region.width;
    launch.height = region.height;
    launch.warps = sizes.warps;
    launch.frame_counts = layout_->counts;
    launch.counts = counts_.as<std::uint32_t>();
    for (int i = 0; i < frames; ++i) {
      const FrameView& frame = tasks[i].frame;
      launch.frames[i] = launch.pixels.in_surface ? frame.surface : device_address(frame.data);
    }

    int sweeps = 0;
    int blocks = 0;
    int shared_bytes = 0;
    for (const srm::Family& family : families_) {
      for (const srm::Scan scan : {srm::kHorizontal, srm::kVertical}) {
        Sweep& sweep = launch.sweeps[sweeps++] = plan_sweep(family, scan, region, sizes.length);
        while (shared_bytes_of(sweep, sizes.warps) > gpu_.info.shared_bytes_per_block &&
               sweep.swath_length > 1) {
          sweep = plan_sweep(family, scan, region, sweep.swath_length - 1);
        }
        blocks = std::max(blocks, parts_of(sweep.swaths, sizes.warps));
        shared_bytes = std::max(shared_bytes, shared_bytes_of(sweep, sizes.warps));
      }
    }

    RESIDUAL_CUDA(cuMemsetD8Async, device_address(launch.counts), 0,
                  sizeof(std::uint32_t) * frames * layout_->counts, stream());
    void* arguments[] = {&launch};
    RESIDUAL_CUDA(cuLaunchKernel, count_kernel_, blocks, sweeps, frames, sizes.warps * kWarp, 1, 1,
                  shared_bytes, stream(), arguments, nullptr);
  }

  void make_features(const Rect& region, std::size_t first, int frames) {
    FeatureLaunch launch = {
        region.width,
        region.height,
        layout_->counts,
        layout_->features,
        first_bins_.as<srm::FirstBins>(),
        parts_.as<srm::Part>(),
        counts_.as<std::uint32_t>(),
        static_cast<float*>(mapped_address(features_.as<void>())) + first * layout_->features};
    void* arguments[] = {&launch};
    RESIDUAL_CUDA(cuLaunchKernel, feature_kernel_, layout_->parts.size(), frames, 1,
                  srm::kMinMaxFeatures, 1, 1, 0, stream(), arguments, nullptr);
  }

  const Gpu& gpu_;
  Transport& transport_;
  CUfunction count_kernel_;
  CUfunction feature_kernel_;

  const srm::Layout* layout_ = nullptr;  ///< What the next three are for.
  std::vector<srm::Family> families_;
  Scratch first_bins_{Memory::Device};
  Scratch parts_{Memory::Device};

  Scratch counts_{Memory::Device};    ///< For the frames of one launch.
  Scratch features_{Memory::Mapped};  ///< For all the tasks.
};

}  // namespace

std::unique_ptr<Worker> make_srm_pass(const Gpu& gpu, Transport& transport) {
  return std::make_unique<SrmPass>(gpu, transport);
}

}  // namespace residual::cuda
