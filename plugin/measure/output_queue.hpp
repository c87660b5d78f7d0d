#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "measure/job.hpp"
#include "residual/limits.hpp"

namespace residual::gst {

/// Lets jobs out in order, each as soon as its own sums are ready.
///
/// A job that is first in line and finishes within moments leaves on the caller's thread. Any other
/// leaves on this queue's. Every job is delivered, even while flushing, when the pad drops it: so
/// no buffer is released while the GPU reads it, and no wait here needs to be interrupted.
///
/// Only the streaming thread calls this.
class OutputQueue {
 public:
  /// Collects a job's sums, waiting if need be, and pushes its buffer. It must not throw.
  using Deliver = std::function<GstFlowReturn(Job)>;

  explicit OutputQueue(Deliver deliver);
  OutputQueue(const OutputQueue&) = delete;
  OutputQueue& operator=(const OutputQueue&) = delete;
  ~OutputQueue();

  /// Waits until fewer than `depth` jobs are held.
  void wait_for_room(int depth);

  /// Waits until every job has left, and returns how many there were.
  int drain();

  /// Starts the thread, unless it runs already. Do this before submitting to a GPU with a depth
  /// of more than 1, as add() must not fail once the GPU has the frame.
  void prepare();

  /// There must be room.
  void add(Job job) noexcept;

  /// The worst result of the deliveries since this was last asked.
  GstFlowReturn take_flow();

 private:
  void run();

  const Deliver deliver_;
  std::thread thread_;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable added_;
  std::condition_variable delivered_;
  std::array<Job, kMaxStreams> ring_;
  int oldest_ = 0;
  int held_ = 0;  ///< The waiting jobs, and the one that the thread is delivering.
  GstFlowReturn flow_ = GST_FLOW_OK;
  bool stopping_ = false;
};

}  // namespace residual::gst
