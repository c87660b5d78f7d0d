#include "health/roster.hpp"

#include <utility>

#include "common/buffers.hpp"
#include "common/failure.hpp"
#include "health/results.hpp"

#define GST_CAT_DEFAULT residualhealth_debug

namespace residual::gst {
namespace {

/// As the video-codec tag describes them.
constexpr char kCodecsWithKeyFrames[] = "26[3-6]|HEVC|AVC|MPEG|VP[89]|AV1";

}  // namespace

Roster::Roster(GstElement* element, health::CameraState camera, std::string baseline_path)
    : element_(element),
      path_(std::move(baseline_path)),
      finder_(element),
      only_camera_(element, std::move(camera), path_) {
  finder_.start();
}

void Roster::handle(GstEvent* event) {
  if (const std::optional<SourceEvent> said = finder_.saw(event)) return follow(*said);
  if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) note_codec(event);
  if (GST_EVENT_TYPE(event) != GST_EVENT_SEGMENT) return;
  if (only_pad_ && segments_.count(*only_pad_) > 0) return;  // Its own comes in another event.
  const GstSegment* segment = nullptr;
  gst_event_parse_segment(event, &segment);
  only_camera_.set_segment(*segment);
}

void Roster::follow(const SourceEvent& event) {
  using Kind = SourceEvent::Kind;
  if (event.kind == Kind::Added) return;
  if (event.segment != nullptr) segments_[event.pad] = *event.segment;
  if (event.kind == Kind::Removed) segments_.erase(event.pad);
  const auto tell = [&](HealthReporter& reporter) {
    event.segment != nullptr ? reporter.set_segment(*event.segment) : reporter.interrupt();
  };
  if (only_pad_ == event.pad) tell(only_camera_);
  for (auto member = members_.begin(); member != members_.end();) {
    const bool is_meant = member->source.pad == event.pad;
    if (is_meant) tell(*member->reporter);
    // The next camera on that pad may be another.
    member = is_meant && event.kind == Kind::Removed ? members_.erase(member) : std::next(member);
  }
}

void Roster::note_codec(GstEvent* tags) {
  GstTagList* list = nullptr;
  gst_event_parse_tag(tags, &list);
  const gchar* codec = nullptr;
  if (!gst_tag_list_peek_string_index(list, GST_TAG_VIDEO_CODEC, 0, &codec)) return;
  const bool has_key_frames =
      g_regex_match_simple(kCodecsWithKeyFrames, codec, G_REGEX_CASELESS, GRegexMatchFlags{});
  any_has_key_frames_ = any_has_key_frames_ || has_key_frames;
  if (std::exchange(has_key_frames_, has_key_frames) == has_key_frames) return;
  GST_INFO_OBJECT(element_, "the codec is %s, which %s repeat a still scene", codec,
                  has_key_frames ? "may" : "does not");
}

void Roster::relearn(std::optional<guint> pad) {
  bool found = !pad || pad == only_pad_;
  if (found) only_camera_.relearn();
  if (!pad) relearned_.emplace();
  for (const Member& member : members_) {
    if (pad && member.source.pad != *pad) continue;
    member.reporter->relearn();
    if (relearned_) relearned_->insert(member.name);
    found = true;
  }
  if (pad && !found) pads_to_relearn_.insert(*pad);
}

HealthReporter& Roster::reporter_for(const FrameResults& frame, const Measurement& measured) {
  if (frame.is_only_camera) {
    if (frame.source && std::exchange(only_pad_, frame.source->pad) != frame.source->pad) {
      greet(only_camera_, frame.source->pad);
    }
    return only_camera_;
  }
  if (!frame.source) {
    throw Failure(GST_RESIDUAL_ERROR_FORMAT,
                  "nothing says which camera of this batch each result is from; put residual "
                  "after nvstreammux, or right before it with user-meta=true");
  }
  for (Member& member : members_) {
    const bool is_same =
        member.measured_by == measured.measured_by || member.name == measured.camera;
    if (!is_same || !(member.source == *frame.source)) continue;
    member.measured_by = measured.measured_by;
    return *member.reporter;
  }
  members_.push_back(
      {*frame.source, measured.measured_by, measured.camera, open_reporter(measured.camera)});
  HealthReporter& added = *members_.back().reporter;
  if (relearned_ && relearned_->insert(measured.camera).second) added.relearn();
  greet(added, frame.source->pad);
  return added;
}

/// One camera's bad file must not stop the others, so that one is watched without its file.
std::unique_ptr<HealthReporter> Roster::open_reporter(const std::string& name) {
  try {
    const Ref<gchar> suffix(g_uri_escape_string(name.c_str(), nullptr, TRUE));
    const std::string path = path_.empty() ? "" : path_ + "." + suffix.get();
    for (const Member& other : members_) {
      if (!path.empty() && other.name == name) throw Error("another source has the same name");
    }
    return std::make_unique<HealthReporter>(element_, health::CameraState(), path);
  } catch (const Error& error) {
    const std::string text = "the baseline of '" + name + "' is not kept: " + error.what();
    post_error(element_, Failure(GST_RESOURCE_ERROR_OPEN_READ, text), GST_MESSAGE_WARNING);
    return std::make_unique<HealthReporter>(element_, health::CameraState(), "");
  }
}

/// Tells a reporter what was said of its pad before its first frame.
void Roster::greet(HealthReporter& reporter, guint pad) {
  const auto segment = segments_.find(pad);
  if (segment != segments_.end()) reporter.set_segment(segment->second);
  if (pads_to_relearn_.erase(pad) > 0) reporter.relearn();
}

Ref<GstBuffer> Roster::process(Ref<GstBuffer> buffer, const ReportSettings& settings) {
  for (const FrameResults& frame : finder_.frames_in(buffer.get())) {
    buffer = make_meta_writable(std::move(buffer));
    GstResidualResult* result = find_health_result(frame.results);
    const gchar* camera = gst_residual_result_get_info(result)->camera;
    const bool has_key_frames = frame.is_only_camera ? has_key_frames_ : any_has_key_frames_;
    Ref<GstStructure> evidence =
        reporter_for(frame, measurement_of(result))
            .judge({buffer.get(), frame, result, has_key_frames}, settings);
    if (!evidence) continue;
    if (!frame.is_only_camera) {
      gst_structure_set(evidence.get(), "camera", G_TYPE_STRING, camera, nullptr);
    }
    evidence_ = std::move(evidence);
  }
  return buffer;
}

}  // namespace residual::gst
