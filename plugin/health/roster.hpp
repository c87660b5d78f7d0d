#pragma once

#include <map>
#include <optional>
#include <string>

#include "health/reporter.hpp"

namespace residual::gst {

/// `residualhealth` from start to stop: a HealthReporter for its one camera, or for each of a
/// muxer's. One thread at a time may call it.
class Roster {
 public:
  /// `camera` and `baseline_path` are for a stream of one camera. A muxer's cameras each add their
  /// name to the path, which may be empty. Throws Error if the file is there and cannot be used.
  Roster(GstElement* element, health::CameraState camera, std::string baseline_path);

  void handle(GstEvent* event);

  /// Forgets one source's baseline and its file, or those of all.
  void relearn(std::optional<guint> pad);

  /// Returns the buffer with health in its results. Throws Failure if they will not do.
  Ref<GstBuffer> process(Ref<GstBuffer> buffer, const ReportSettings& settings);

  /// That of the latest diagnosis, or null if there has been none since the last call.
  Ref<GstStructure> take_evidence() { return std::move(evidence_); }

 private:
  void follow(const SourceEvent& event);
  void note_codec(GstEvent* tags);
  HealthReporter& reporter_for(const FrameResults& frame, const std::string& camera);

  GstElement* const element_;
  const std::string path_;
  ResultFinder finder_;
  HealthReporter only_camera_;
  /// Also by the results' `camera`, as a tiler passes off all cameras' frames as its first
  /// source's.
  std::map<std::pair<Source, std::string>, HealthReporter> sources_;
  std::map<guint, GstSegment> segments_;  ///< By the muxer's pad.
  bool has_key_frames_ = false;
  bool any_has_key_frames_ = false;  ///< A muxer does not say whose a tag is.
  Ref<GstStructure> evidence_;
};

}  // namespace residual::gst
