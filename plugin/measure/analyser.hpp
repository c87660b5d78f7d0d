#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "common/failure.hpp"
#include "intake/intake.hpp"
#include "measure/output_queue.hpp"
#include "measure/results.hpp"
#include "measure/stats.hpp"

GST_DEBUG_CATEGORY_EXTERN(residual_debug);

namespace residual::gst {

/// A buffer's path through `residual`: its frames are imported, submitted to the session, given
/// their metas, queued, collected and pushed. Only the streaming thread calls this, and any call
/// may throw.
class Analyser {
 public:
  Analyser(GstElement* element, GstPad* source, Stats& stats,
           std::shared_ptr<const Settings> settings);

  /// Applies from the next frame on. Frames in flight keep the settings they came in under.
  void use(std::shared_ptr<const Settings> settings);

  /// No frame may be in flight.
  void set_caps(GstCaps* caps, std::shared_ptr<const Settings> settings);

  /// Completes downstream's answer.
  void propose_allocation(GstQuery* query);

  /// The flow may be that of an earlier frame.
  GstFlowReturn process(Ref<GstBuffer> buffer);

  /// Waits until every frame has left. `cause` is for the log.
  void drain(const char* cause);

  /// Drops all that is remembered about upstream's buffers. No frame may be in flight.
  void forget_buffers() { intake_.forget_buffers(); }

  /// The next frames do not follow from the last, and are compared with nothing.
  void forget_previous_frames() { cameras_.forget_previous_frames(intake_.session()); }

  /// Does both for one source, if the event is a muxer's and calls for it.
  void follow_sources(GstEvent* event);

  /// The worst flow of the frames that have left since process() or this last returned one.
  GstFlowReturn take_flow() { return output_.take_flow(); }

 private:
  void import(Job& job);
  void find_objects(Job& job);
  void submit(Job& job);
  void ask_readers(std::chrono::steady_clock::time_point now);
  void announce_route();
  void warn_of_empty_region(const JobFrame& frame);
  std::string label() const;

  // These run on whichever thread the output queue delivers a job on, one job at a time.
  GstFlowReturn deliver(Job job) noexcept;
  void finish(Job& job);

  GstElement* const element_;
  GstPad* const source_;
  Stats& stats_;
  std::shared_ptr<const Settings> settings_;
  Intake intake_;
  Cameras cameras_;
  const Maker maker_;
  Batch batch_;
  Extras readers_need_;
  std::chrono::steady_clock::time_point ask_readers_at_;
  std::set<std::string> announced_routes_;
  Warnings warnings_{element_};
  OutputQueue output_;  // Last, so that it drains while the rest is still there.
};

}  // namespace residual::gst
