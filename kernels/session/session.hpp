#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/backend.hpp"
#include "residual/cuda.hpp"
#include "session/sources.hpp"

namespace residual {

struct SourceFrame {
  FrameView view;
  SourceId source = 0;
  /// The GPU that has the frame, and so must read it. Null leaves the choice to the session.
  std::shared_ptr<cuda::Device> device = nullptr;
  bool limited_range = false;  ///< See Levels.
  /// Takes the residuals of Pass::Matrix in place of the outcome. It is device memory if the frame
  /// is on the device.
  std::int32_t* matrix = nullptr;
  /// In frame pixels, and anywhere. Pass::Sums measures each as it would that `roi` with a grid of
  /// 1x1 and no extras. A batch may have up to kMaxBoxes.
  std::vector<Rect> boxes = {};
};

/// The frames of one submission, which all go to one back end.
using Batch = std::vector<SourceFrame>;

/// Where a batch runs. The texts last until the session is given another batch.
struct Placement {
  bool on_gpu = false;
  std::string_view processor;  ///< Backend::name().
  std::string_view why_cpu;    ///< Empty on a GPU.
};

/// A queue of batches whose outcomes come out in order, whichever back end ran them. It is the one
/// place that chooses between the CPU and a GPU.
///
/// One thread may place and submit while another polls and collects. Any call may throw Error.
/// Destroying a session waits until it has stopped reading frames.
class Session {
 public:
  enum class Policy {
    Cpu,
    Gpu,          ///< Without a usable GPU, the constructor throws CudaError.
    GpuIfUsable,  ///< Otherwise the CPU.
    Faster,       ///< As GpuIfUsable, but host frames that are little work stay on the CPU.
  };

  struct Options {
    Policy policy = Policy::Faster;
    int device_id = 0;
    int streams = cuda::kDefaultStreams;  ///< The depth, with a GPU.
    cuda::WarningHandler on_warning = nullptr;
  };

  explicit Session(const Options& options);

  /// Runs everything on one back end.
  Session(std::unique_ptr<Backend> backend, bool is_gpu, int depth);

  /// The GPU that the options opened. If it is null, why_no_device() says why.
  const std::shared_ptr<cuda::Device>& device() const { return device_; }
  const std::string& why_no_device() const { return why_no_device_; }

  /// How many batches may be submitted and not yet collected.
  int depth() const { return static_cast<int>(sets_.size()); }
  bool idle() const { return submitted_ == collected_; }

  /// Where submit() would run a batch.
  Placement place(const Batch& batch, const Analysis& analysis);

  /// Starts on a batch, whose bytes must stay valid and unchanged until it is collected. If this
  /// throws, the batch is not queued and is not being read, and its sources are forgotten.
  void submit(const Batch& batch, const Analysis& analysis);

  /// Drops a source's previous frame, as after a seek or when it has gone. This is for the
  /// submitting thread, and frames in flight are not affected.
  void forget(SourceId source) { sources_.forget(source); }

  /// Whether there is an oldest batch and it is finished. It polls for up to `spin`.
  bool poll(std::chrono::nanoseconds spin);

  /// Waits for the oldest batch, and stores an outcome for each of its frames, reusing their
  /// storage. Even if this throws, the batch has left the queue and is not being read.
  void collect(std::vector<Outcome>& outcomes);

 private:
  /// One for each pass, and one for sums that are followed by features.
  using Workers = std::array<std::unique_ptr<Worker>, kPasses + 1>;

  /// The workers for one batch in flight. The submitting thread owns the sets that are free.
  struct WorkerSet {
    Workers cpu;
    Workers gpu;
    int gpu_generation = 0;  ///< `gpu` is of an earlier GPU if this is not the session's.
  };

  struct Submission {
    std::size_t set = 0;
    Worker* worker = nullptr;
    std::size_t frames = 0;
  };

  void set_depth(int depth);
  void open_gpu(const Options& options);
  void use_gpu(const std::shared_ptr<cuda::Device>& device);
  void make_gpu_workers();
  Worker& worker_for(WorkerSet& set, bool on_gpu, Pass pass, bool then_srm = false);
  Boxes clip_boxes(const SourceFrame& frame);
  Worker& start(const Batch& batch, const Analysis& analysis, WorkerSet& set);
  Submission& submission(std::uint64_t number) { return queue_[number % queue_.size()]; }

  Policy policy_;
  std::shared_ptr<cuda::Device> device_;
  std::string why_no_device_;

  std::unique_ptr<Backend> cpu_;
  std::unique_ptr<Backend> gpu_;
  std::shared_ptr<cuda::Device> gpu_device_;  ///< `device_`, or the one that frames last came on.
  int gpu_generation_ = 0;

  Sources sources_;
  Tasks tasks_;
  std::vector<Rect> boxes_;  ///< Those of `tasks_`.
  std::vector<WorkerSet> sets_;
  std::vector<Submission> queue_;  ///< A ring.
  std::atomic<std::uint64_t> submitted_ = 0;
  std::atomic<std::uint64_t> collected_ = 0;
};

/// The installed interface, over a session with one back end.
std::unique_ptr<Engine> make_engine(std::unique_ptr<Backend> backend, bool is_gpu, int depth);

}  // namespace residual
