#pragma once

#include <gst/residual/residual.h>

#include <future>
#include <optional>
#include <string>

#include "common/failure.hpp"
#include "common/result_finder.hpp"
#include "health/camera_state.hpp"

GST_DEBUG_CATEGORY_EXTERN(residualhealth_debug);

namespace residual::gst {

struct ReportSettings : health::Settings {
  bool msgbroker = false;
  int comp_id = 0;
  bool osd = false;
};

/// A frame of a writable buffer.
struct FrameToJudge {
  GstBuffer* buffer;
  const FrameResults& frame;
  GstResidualResult* result;  ///< The one of the frame's that is judged.
  bool has_key_frames;
};

/// Passes the sums of one camera's frames to its state, and reports the verdict in the results, on
/// the bus, to DeepStream and in the debug log. It also decides when the baseline is stored. One
/// thread at a time may call it.
class HealthReporter {
 public:
  /// `baseline_path` may be empty. Throws Error if that file is there and cannot be used.
  HealthReporter(GstElement* element, health::CameraState camera, std::string baseline_path);
  HealthReporter(const HealthReporter&) = delete;
  HealthReporter& operator=(const HealthReporter&) = delete;
  /// Stores the baseline.
  ~HealthReporter();

  /// After either, the next frame's time is unrelated to the last one's.
  void set_segment(const GstSegment& segment);
  void interrupt() { camera_.interrupt(); }

  /// Forgets the baseline and its file. An alarm is cleared with the next frame.
  void relearn();

  /// Returns the evidence, if the frame led to a diagnosis.
  Ref<GstStructure> judge(const FrameToJudge& given, const ReportSettings& settings);

 private:
  GstClockTime stream_time_of(GstClockTime pts);
  void note_view(std::size_t results, const std::string& view);
  void log(const health::Verdict& verdict, const char* camera, GstClockTime now);
  void report(const health::Verdict& verdict, const FrameToJudge& given,
              const ReportSettings& settings, GstClockTime now);
  void store_if_due(GstClockTime now);
  void store() const;

  GstElement* const element_;
  health::CameraState camera_;
  const std::string path_;
  GstSegment segment_ = {};
  Warnings warnings_{element_};

  // Of the last frame.
  std::string view_;
  std::size_t results_ = 0;
  std::optional<health::State> state_;

  GstClockTime stored_at_ = GST_CLOCK_TIME_NONE;
  std::future<void> storing_;
};

}  // namespace residual::gst
