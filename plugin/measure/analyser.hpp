#pragma once

#include <memory>
#include <set>
#include <string>

#include "measure/intake.hpp"
#include "measure/output_queue.hpp"
#include "measure/stats.hpp"

namespace residual::gst {

/// The running element: it submits each buffer to an engine, and queues it for
/// delivery. Only the streaming thread calls it, and any call may throw.
class Analyser {
 public:
  Analyser(GstElement* element, GstPad* source, Stats& stats,
           std::shared_ptr<const Settings> settings);

  /// Applies from the next frame on. Frames in flight keep the settings they came in under.
  void use(std::shared_ptr<const Settings> settings);

  void set_caps(GstCaps* caps, std::shared_ptr<const Settings> settings);

  /// Completes downstream's answer.
  void propose_allocation(GstQuery* query);

  /// The flow may be that of an earlier frame.
  GstFlowReturn process(Ref<GstBuffer> buffer);

  /// Lets go of every buffer, and of all that is remembered about them.
  void release_buffers();

  /// Waits until every frame has left.
  void drain() { output_.drain(); }

  /// The worst flow of the frames that have left since process() or this last returned one.
  GstFlowReturn take_flow() { return output_.take_flow(); }

 private:
  void submit(Job& job);
  void report_route(const Frame& frame, const Engine& engine);

  GstElement* const element_;
  Stats& stats_;
  Intake intake_;

  // All frames in flight are on one engine.
  const cuda::Device* busy_device_ = nullptr;  ///< Null for the CPU.
  int depth_ = 1;

  const char* last_reason_ = nullptr;  ///< Only compared, and only while its importer lives.
  std::set<std::string> announced_;

  OutputQueue output_;  // Last, so that it drains while the engines are still there.
};

}  // namespace residual::gst
