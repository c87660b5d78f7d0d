#include "session/session.hpp"

#include <utility>

#include "core/tuning.hpp"
#include "cpu/backend.hpp"
#include "cuda/backend.hpp"
#include "residual/limits.hpp"
#include "session/sums_then_srm.hpp"
#include "srm/layout.hpp"

namespace residual {
namespace {

/// The GPU that has the batch's frames, or null if they are all the host's.
const std::shared_ptr<cuda::Device>& device_holding(const Batch& batch) {
  const SourceFrame* held = &batch.front();
  for (const SourceFrame& frame : batch) {
    if (!frame.device) continue;
    if (held->device && held->device != frame.device) throw Error("a batch is on two GPUs");
    held = &frame;
  }
  return held->device;
}

Rect samples_in(const FrameView& frame, const Rect& box) {
  return pixels_to_samples(clip_to_frame(box, frame.width, frame.height), frame.sampling);
}

bool cpu_is_faster(const Batch& batch, const Analysis& analysis, const tuning::Costs& costs) {
  if (analysis.model) return false;
  const Request& request = analysis.request;
  const int frames_filtered = analysis.extras.temporal ? 2 : 1;
  int taps = 0;
  for (const Filter& filter : request.bank.filters()) taps += filter.rows() * filter.cols();
  const auto filtering = [&](const Rect& area, int tiles) {
    return costs.cpu_per_tile * tiles * static_cast<double>(request.bank.size()) +
           costs.cpu_per_tap * taps * area.width * area.height;
  };

  double cpu = 0;
  double gpu = batch.front().view.memory == Memory::Host ? costs.gpu_staged : costs.gpu_in_place;
  if (analysis.wants_evidence()) gpu += costs.gpu_evidence;
  for (const SourceFrame& frame : batch) {
    const Rect region = select_plane(frame.view, request.roi).region;
    const double samples = 1.0 * region.width * region.height;
    const bool staged = frame.view.memory == Memory::Host;
    cpu += frames_filtered * filtering(region, request.grid.tiles());
    for (const Rect& box : frame.boxes) cpu += filtering(samples_in(frame.view, box), 1);
    if (analysis.extras.histogram) cpu += samples * costs.cpu_per_count;
    gpu += samples * frame.view.sampling.step *
           (staged ? costs.staged_per_byte : costs.in_place_per_byte);
  }
  return cpu < gpu;
}

}  // namespace

Session::Session(const Options& options)
    : policy_(options.policy), why_no_device_("backend=cpu is set"), cpu_(cpu::make_backend()) {
  if (policy_ != Policy::Cpu) open_gpu(options);
  if (!device_) set_depth(1);
}

Session::Session(std::unique_ptr<Backend> backend, bool is_gpu, int depth)
    : policy_(is_gpu ? Policy::Gpu : Policy::Cpu) {
  (is_gpu ? gpu_ : cpu_) = std::move(backend);
  set_depth(depth);
  if (is_gpu) make_gpu_workers();
}

void Session::set_depth(int depth) {
  if (depth < 1 || depth > kMaxStreams) {
    throw Error("streams must be from 1 to " + std::to_string(kMaxStreams) + ", not " +
                std::to_string(depth));
  }
  sets_ = std::vector<WorkerSet>(depth);
  queue_.resize(depth);
}

void Session::open_gpu(const Options& options) {
  set_depth(options.streams);
  try {
    // A GPU can open and still be unusable: too old for the kernels, or out of memory.
    use_gpu(cuda::open_device(options.device_id, options.on_warning));
    device_ = gpu_device_;
  } catch (const CudaError& error) {
    why_no_device_ = std::string("CUDA is not available: ") + error.what();
    if (policy_ == Policy::Gpu) throw CudaError(why_no_device_);
    gpu_.reset();
    gpu_device_.reset();
  }
}

void Session::use_gpu(const std::shared_ptr<cuda::Device>& device) {
  if (device == gpu_device_) return;
  gpu_ = cuda::make_backend(*device);
  gpu_device_ = device;
  ++gpu_generation_;
  sources_.forget_all();
  if (idle()) make_gpu_workers();
}

/// Ahead of need, so that a GPU that cannot run them is known at once.
void Session::make_gpu_workers() {
  for (WorkerSet& set : sets_) worker_for(set, true, Pass::Sums);
}

Worker& Session::worker_for(WorkerSet& set, bool on_gpu, Pass pass, bool then_srm) {
  if (std::exchange(set.gpu_generation, gpu_generation_) != gpu_generation_) set.gpu = {};
  std::unique_ptr<Worker>& worker =
      (on_gpu ? set.gpu : set.cpu)[then_srm ? kPasses : static_cast<int>(pass)];
  Backend& backend = on_gpu ? *gpu_ : *cpu_;
  if (!worker) worker = then_srm ? make_sums_then_srm(backend) : backend.make_worker(pass);
  return *worker;
}

Placement Session::place(const Batch& batch, const Analysis& analysis) {
  if (!gpu_) return {false, cpu_->name(), why_no_device_};
  if (batch.empty()) return {true, gpu_->name(), {}};
  const std::shared_ptr<cuda::Device>& holder = device_holding(batch);
  if (!holder && policy_ == Policy::Faster &&
      cpu_is_faster(batch, analysis, tuning::for_gpu(device_->info().compute_capability).costs)) {
    return {false, cpu_->name(),
            "moving this frame to the GPU would take longer than filtering it"};
  }
  use_gpu(holder ? holder : device_);
  return {true, gpu_->name(), {}};
}

void Session::submit(const Batch& batch, const Analysis& analysis) {
  if (submitted_ - collected_ == sets_.size()) {
    throw Error("the engine's queue is full: collect a frame before submitting another");
  }
  // Batches that do not overlap all take the first set, whose stream and memory are warm.
  const std::size_t set = idle() ? 0 : (submission(submitted_ - 1).set + 1) % sets_.size();
  try {
    submission(submitted_) = {set, &start(batch, analysis, sets_[set]), batch.size()};
  } catch (...) {
    for (const SourceFrame& frame : batch) forget(frame.source);
    throw;
  }
  ++submitted_;
}

Boxes Session::clip_boxes(const SourceFrame& frame) {
  if (frame.boxes.empty()) return {};
  if (boxes_.size() + frame.boxes.size() > kMaxBoxes) {
    throw Error("a batch has more than " + std::to_string(kMaxBoxes) + " boxes");
  }
  boxes_.reserve(kMaxBoxes);  // So that those of earlier frames do not move.
  const auto first = boxes_.insert(boxes_.end(), frame.boxes.begin(), frame.boxes.end());
  for (auto box = first; box != boxes_.end(); ++box) *box = samples_in(frame.view, *box);
  return {&*first, frame.boxes.size()};
}

Worker& Session::start(const Batch& batch, const Analysis& analysis, WorkerSet& set) {
  validate(analysis.request.grid);
  const bool on_gpu = place(batch, analysis).on_gpu;
  tasks_.clear();
  boxes_.clear();
  for (const SourceFrame& frame : batch) {
    const Plane plane = select_plane(frame.view, analysis.request.roi);
    if (analysis.model) srm::require_fit(plane);
    tasks_.push_back({frame.view, plane, Levels::of(plane.sampling.depth, frame.limited_range)});
    tasks_.back().matrix = frame.matrix;
    if (analysis.pass != Pass::Sums) continue;
    tasks_.back().boxes = clip_boxes(frame);
    sources_.equip(tasks_.back(), frame.source, analysis, on_gpu ? *gpu_ : *cpu_);
  }
  Worker& worker =
      worker_for(set, on_gpu, analysis.pass, analysis.pass == Pass::Sums && analysis.model);
  worker.start(tasks_, analysis);
  return worker;
}

bool Session::poll(std::chrono::nanoseconds spin) {
  return !idle() && submission(collected_).worker->poll(spin);
}

void Session::collect(std::vector<Outcome>& outcomes) {
  if (idle()) throw Error("the engine's queue is empty: there is no frame to collect");
  try {
    const Submission& oldest = submission(collected_);
    oldest.worker->finish(outcomes,
                          tuning::kSpinPerFrame * oldest.frames * (submitted_ - collected_));
  } catch (...) {
    ++collected_;
    throw;
  }
  ++collected_;
}

}  // namespace residual
