#include "cuda/patch_kernel.hpp"

#include <algorithm>

namespace residual::cuda {

PatchKernel::PatchKernel(const Gpu& gpu, Transport& transport, Uploads& uploads,
                         const std::string& name)
    : gpu_(gpu),
      transport_(transport),
      uploads_(uploads),
      name_(name),
      kernels_{gpu.kernel((name + "_8").c_str()), gpu.kernel((name + "_16").c_str())} {}

std::int64_t PatchKernel::plan(Launch& launch, const FrameSet& set, const Analysis& analysis,
                               std::int64_t mixed_samples) {
  const Bank& bank = analysis.request.bank;
  const Tasks& tasks = transport_.tasks();
  const Task& task = tasks[set.tasks.front()];
  const Plane& plane = task.plane;
  const Grid grid = analysis.pass == Pass::Sums ? analysis.request.grid : Grid{};
  const Workload work = {plane,
                         bank,
                         grid,
                         set.size,
                         analysis.wants_evidence(),
                         task.has_previous,
                         task.mask != nullptr,
                         mixed_samples};
  const Situation situation(task.frame.memory, is_aligned(task.frame), plane.sampling.step,
                            plane.sampling.encoding, plane.region.width, plane.region.height,
                            grid.cols, grid.rows, set.size, mixed_samples, work.evidence,
                            work.compares, work.masked);
  if (!bank_ || !bank_->is(bank) || situation != situation_) {
    layout_ = plan_layout(work, gpu_.info, choose_patches(work, task.frame, gpu_.info, gpu_.sizes));
    bank_ = bank;
    situation_ = situation;
  }
  launch.layout = layout_;
  launch.pixels = plan_pixels(task.frame, plane);
  for (int i = 0; i < set.size; ++i) launch.frames[i] = address_of(tasks[set.tasks[i]].frame);
  return uploads_.give_programs(
      transport_.stream(), launch, bank,
      {analysis.pass, set.words, plane.sampling.max_sample(), task.history != nullptr});
}

void PatchKernel::run(Launch& launch, const FrameSet& set) {
  const Axis& y = launch.layout.y;
  if (!set.staged) return enqueue(launch, set, {0, y.blocks()});

  // One band of rows is filtered while the next is being copied.
  const std::size_t task = set.tasks.front();
  const int top = transport_.tasks()[task].plane.region.y;
  const std::int64_t residuals = std::int64_t{launch.layout.x.extent} * y.extent * launch.filters;
  const auto bands = static_cast<int>(std::clamp<std::int64_t>(
      residuals / gpu_.info.multiprocessors / gpu_.sizes.residuals_per_band, 1,
      std::min(gpu_.sizes.max_bands, y.blocks())));
  for (int band = 0; band < bands; ++band) {
    const Span block_rows = {band * y.blocks() / bands, (band + 1) * y.blocks() / bands};
    transport_.copy_rows(task, top + y.samples(y.anchors(block_rows.end - 1)).end);
    enqueue(launch, set, block_rows);
  }
}

void PatchKernel::enqueue(Launch& launch, const FrameSet& set, Span block_rows) {
  const Layout& layout = launch.layout;
  launch.first_block_row = block_rows.begin;
  void* arguments[] = {&launch};
  RESIDUAL_CUDA(cuLaunchKernel, kernels_[set.words ? 1 : 0], layout.block_columns(),
                block_rows.size(), set.size, layout.warps * kWarp, 1, 1, layout.shared_bytes,
                transport_.stream(), arguments, nullptr);
}

void PatchKernel::run(MixedLaunch& mixed, const FrameSet* sets, int count) {
  CUfunction& kernel = mixed_kernels_[sets->words ? 1 : 0];
  if (kernel == nullptr) {
    kernel = gpu_.kernel((name_ + (sets->words ? "_16" : "_8") + "_mixed").c_str());
  }
  int columns = 0;
  int rows = 0;
  int frames = 0;
  int shared_bytes = 0;
  std::fill(std::begin(mixed.first_frames), std::end(mixed.first_frames), INT32_MAX);
  for (int i = 0; i < count; ++i) {
    const Layout& layout = mixed.sets[i].layout;
    columns = std::max(columns, layout.block_columns());
    rows = std::max(rows, layout.y.blocks());
    shared_bytes = std::max(shared_bytes, layout.shared_bytes);
    mixed.first_frames[i] = frames;
    frames += sets[i].size;
  }
  void* arguments[] = {&mixed};
  RESIDUAL_CUDA(cuLaunchKernel, kernel, columns, rows, frames, mixed.sets->layout.warps * kWarp, 1,
                1, shared_bytes, transport_.stream(), arguments, nullptr);
}

}  // namespace residual::cuda
