#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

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

  /// Forgets one source's baseline and its file, or those of all. A source that has not come yet
  /// does so when it does.
  void relearn(std::optional<guint> pad);

  /// Returns the buffer with health in its results. Throws Failure if they will not do.
  Ref<GstBuffer> process(Ref<GstBuffer> buffer, const ReportSettings& settings);

  /// That of the latest diagnosis, or null if there has been none since the last call.
  Ref<GstStructure> take_evidence() { return std::move(evidence_); }

 private:
  /// One of a muxer's cameras. Its source alone would not do, as a tiler passes off the results
  /// from before the muxer as all being its first source's.
  struct Member {
    Source source;
    guint32 measured_by;
    std::string name;  ///< The first that it had, which is that of its file.
    std::unique_ptr<HealthReporter> reporter;
  };

  void follow(const SourceEvent& event);
  void note_codec(GstEvent* tags);
  HealthReporter& reporter_for(const FrameResults& frame, const Measurement& measured);
  std::unique_ptr<HealthReporter> open_reporter(const std::string& name);
  void greet(HealthReporter& reporter, guint pad);

  GstElement* const element_;
  const std::string path_;
  ResultFinder finder_;
  HealthReporter only_camera_;
  std::optional<guint> only_pad_;  ///< That camera's, once it has come in a batch.
  std::vector<Member> members_;
  std::set<guint> pads_to_relearn_;
  /// After a relearn() of all, the names whose files are newer than that.
  std::optional<std::set<std::string>> relearned_;
  std::map<guint, GstSegment> segments_;  ///< By the muxer's pad.
  bool has_key_frames_ = false;
  bool any_has_key_frames_ = false;  ///< A muxer does not say whose a tag is.
  Ref<GstStructure> evidence_;
};

}  // namespace residual::gst
