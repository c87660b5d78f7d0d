#pragma once

// What a session needs of the CPU and of a GPU.

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "core/analysis.hpp"
#include "core/boxes.hpp"
#include "core/plane.hpp"

namespace residual {

/// The samples of a source's previous frame, where the back end that made this keeps them. Its
/// frames are all alike, and only the submitting thread uses it.
class History {
 public:
  virtual ~History() = default;
};

/// A frame that the session has checked.
struct Task {
  FrameView frame;
  Plane plane;
  Levels levels = {};
  std::shared_ptr<const Mask> mask = nullptr;
  /// With Extras::temporal. The worker leaves this frame in it.
  std::shared_ptr<History> history = nullptr;
  bool has_previous = false;       ///< Whether an earlier task has left one there.
  std::int32_t* matrix = nullptr;  ///< SourceFrame::matrix.
  Boxes boxes = {};
};

using Tasks = std::vector<Task>;

/// Runs one pass on one submission at a time, and keeps its memory for the next.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  /// The frames' bytes outlive finish(), but the arguments may not. After a throw, no frame is
  /// being read.
  virtual void start(const Tasks& tasks, const Analysis& analysis) = 0;

  /// Whether finish() would not have to wait for a GPU. It polls for up to `spin`.
  virtual bool poll(std::chrono::nanoseconds /*spin*/) { return true; }

  /// Stores an outcome for each task. It polls for up to `spin`, and then sleeps. After a throw
  /// too, no frame is being read.
  virtual void finish(std::vector<Outcome>& outcomes, std::chrono::nanoseconds spin) = 0;
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// The GPU's name, or the CPU's instruction set.
  virtual const std::string& name() const = 0;

  /// The worker may outlive the back end.
  virtual std::unique_ptr<Worker> make_worker(Pass pass) = 0;

  /// It takes no memory until a worker puts a frame in it.
  virtual std::shared_ptr<History> make_history() = 0;
};

}  // namespace residual
