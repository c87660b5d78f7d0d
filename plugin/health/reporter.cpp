#include "health/reporter.hpp"

#include <sstream>
#include <utility>

#include "health/results.hpp"
#include "health/view.hpp"

#define GST_CAT_DEFAULT residualhealth_debug

namespace residual::gst {
namespace {

/// Long enough to spare an SD card.
constexpr GstClockTimeDiff kStoreInterval = 300 * GST_SECOND;

const char* name_or_none(std::optional<health::Alarm> alarm) {
  return alarm ? health::info(*alarm).name : "none";
}

std::string text_of(const health::Evidence& evidence) {
  std::ostringstream text;
  text.precision(3);
  for (const auto& [name, value] : evidence) {
    text << (text.tellp() > 0 ? " " : "") << name << '=' << value;
  }
  return text.str();
}

}  // namespace

HealthReporter::HealthReporter(GstElement* element, health::CameraState camera,
                               std::string baseline_path)
    : element_(element), camera_(std::move(camera)), path_(std::move(baseline_path)) {
  gst_segment_init(&segment_, GST_FORMAT_TIME);
  GST_INFO_OBJECT(element_, "starting, with baseline file '%s'", path_.c_str());
  camera_.load_once(path_);
  camera_.interrupt();
}

HealthReporter::~HealthReporter() {
  if (storing_.valid()) storing_.wait();
  if (!path_.empty()) store();
}

void HealthReporter::set_segment(const GstSegment& segment) {
  segment_ = segment;
  GST_DEBUG_OBJECT(element_, "time starts anew, with %" GST_SEGMENT_FORMAT, &segment_);
  camera_.interrupt();
}

void HealthReporter::relearn() {
  GST_INFO_OBJECT(element_, "forgetting the baseline, as relearn was emitted");
  camera_.relearn(path_);
  stored_at_ = GST_CLOCK_TIME_NONE;
}

Ref<GstStructure> HealthReporter::judge(const FrameToJudge& given, const ReportSettings& settings) {
  const GstResidualInfo& info = *gst_residual_result_get_info(given.result);
  const GstClockTime now = stream_time_of(given.frame.pts);

  health::Observation observation = {health::describe_view(info), health_frame(given.result), {}};
  observation.frame.has_key_frames = given.has_key_frames;
  if (GST_CLOCK_TIME_IS_VALID(now)) observation.seconds = static_cast<double>(now) / GST_SECOND;
  note_view(given.frame.results.size(), observation.view);
  const std::optional<health::Verdict> verdict = camera_.observe(observation, settings);
  if (!verdict) {
    GST_DEBUG_OBJECT(element_, "not judging the frame, as a newer element has the camera");
    return nullptr;
  }
  log(*verdict, info.camera, now);
  report(*verdict, given, settings, now);
  if (verdict->has_baseline && GST_CLOCK_TIME_IS_VALID(now)) store_if_due(now);
  if (!verdict->decision) return nullptr;
  return describe_evidence(health::evidence_of(verdict->decision->diagnosis.findings));
}

/// None if the frame cannot be judged, of which the user is warned.
GstClockTime HealthReporter::stream_time_of(GstClockTime pts) {
  if (!GST_CLOCK_TIME_IS_VALID(pts) || segment_.format != GST_FORMAT_TIME) {
    warnings_.post_once(
        {GST_STREAM_ERROR_FORMAT,
         "frames without a timestamp are not judged: give the source a frame rate, or set its "
         "do-timestamp=true and format=time"});
    return GST_CLOCK_TIME_NONE;
  }
  if (segment_.rate * segment_.applied_rate < 0) {
    warnings_.post_once(
        {GST_STREAM_ERROR_FORMAT,
         "frames are not judged in reverse play, as learning and holds need time to advance"});
    return GST_CLOCK_TIME_NONE;
  }
  return gst_segment_to_stream_time(&segment_, GST_FORMAT_TIME, pts);
}

void HealthReporter::note_view(std::size_t results, const std::string& view) {
  const std::size_t results_before = std::exchange(results_, results);
  if (view == view_) return;
  GST_INFO_OBJECT(element_, "the view is now %s", view.c_str());
  if (results < results_before) {
    warnings_.post_once(
        {GST_STREAM_ERROR_FORMAT,
         "alarms cannot be raised, as frames come measured now by one residual and now by another, "
         "with a different region, grid or size: set every=1 on the nearer one, or put "
         "residualhealth before it"});
  }
  view_ = view;
  stored_at_ = GST_CLOCK_TIME_NONE;
}

void HealthReporter::log(const health::Verdict& verdict, const char* camera, GstClockTime now) {
  if (const std::optional<health::Decision>& decision = verdict.decision) {
    const health::Diagnosis& diagnosis = decision->diagnosis;
    const char* view = diagnosis.conclusive  ? "measurably sharp"
                       : diagnosis.confirmed ? "recognised"
                                             : "not recognised";
    GST_DEBUG_OBJECT(element_,
                     "%s at %" GST_TIME_FORMAT
                     ": fault %s in %zu cells, %s, %zu looks, learned %.2f s, held %.2f s, "
                     "alarm %s, %s; %s",
                     camera, GST_TIME_ARGS(now), name_or_none(diagnosis.fault),
                     diagnosis.tiles.size(), view, decision->looks, decision->learned_seconds,
                     decision->pending_seconds, name_or_none(verdict.alarm),
                     text_of(health::evidence_of(diagnosis.findings)).c_str(),
                     text_of(health::details_of(diagnosis.findings)).c_str());
  }
  if (std::exchange(state_, verdict.state) != verdict.state) {
    GST_INFO_OBJECT(element_, "%s: the state is now %s", camera, name_of(verdict.state));
  }
}

void HealthReporter::report(const health::Verdict& verdict, const FrameToJudge& given,
                            const ReportSettings& settings, GstClockTime now) {
  const GstResidualInfo& info = *gst_residual_result_get_info(given.result);
  const deepstream::Slot slot = given.frame.slot;
  for (const health::Event& event : verdict.events) {
    GST_INFO_OBJECT(element_, "%s: %s %s, %s", info.camera, event.raised ? "raised" : "cleared",
                    name_or_none(event.alarm), text_of(event.evidence).c_str());
    const AlarmReport alarm = {event, info, given.frame.source, now, verdict.state};
    if (settings.msgbroker)
      deepstream::add_payload(given.buffer, slot, to_json(alarm), settings.comp_id);
    gst_element_post_message(element_,
                             gst_message_new_element(GST_OBJECT(element_), to_structure(alarm)));
  }
  set_health(given.buffer, slot, given.result, verdict.state, verdict.alarm);
  if (settings.osd && !slot)
    warnings_.post_once({GST_STREAM_ERROR_FORMAT,
                         "osd=true draws only on DeepStream's batches, after nvstreammux"});
  if (settings.osd && slot && verdict.alarm) {
    deepstream::add_caption(given.buffer, *slot,
                            std::string(info.camera) + ": " + name_or_none(verdict.alarm));
  }
  if (verdict.alarm_lacks_baseline) {
    warnings_.post_once(
        {GST_STREAM_ERROR_FORMAT,
         std::string("the alarm '") + name_or_none(verdict.alarm) +
             "' stays up, as the camera has changed to a size or format that has no baseline: "
             "change it back, or check the picture and relearn"});
  }
}

void HealthReporter::store_if_due(GstClockTime now) {
  if (path_.empty()) return;
  if (GST_CLOCK_TIME_IS_VALID(stored_at_) &&
      std::abs(GST_CLOCK_DIFF(stored_at_, now)) < kStoreInterval) {
    return;
  }
  // A slow disk must not hold up the frames.
  if (storing_.valid() && storing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    return;
  }
  stored_at_ = now;
  storing_ = std::async(std::launch::async, [this] { store(); });
}

/// A failure is only a warning, as a camera is worth watching even if its baseline cannot be kept.
void HealthReporter::store() const {
  GST_DEBUG_OBJECT(element_, "storing any baseline in %s", path_.c_str());
  try {
    camera_.store(path_);
  } catch (const std::exception& error) {
    post_error(element_, Failure(GST_RESOURCE_ERROR_WRITE, error.what()), GST_MESSAGE_WARNING);
  }
}

}  // namespace residual::gst
