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
  const GstSegment* segment = nullptr;
  gst_event_parse_segment(event, &segment);
  only_camera_.set_segment(*segment);
}

void Roster::follow(const SourceEvent& event) {
  using Kind = SourceEvent::Kind;
  if (event.kind == Kind::Added) return;
  if (event.segment != nullptr) segments_[event.pad] = *event.segment;
  if (event.kind == Kind::Removed) segments_.erase(event.pad);
  for (auto entry = sources_.begin(); entry != sources_.end();) {
    const bool is_meant = entry->first.first.pad == event.pad;
    if (is_meant) entry->second.interrupt();
    if (is_meant && event.segment != nullptr) entry->second.set_segment(*event.segment);
    // The next camera on that pad may be another.
    entry = is_meant && event.kind == Kind::Removed ? sources_.erase(entry) : std::next(entry);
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
  if (!pad || sources_.empty()) only_camera_.relearn();
  for (auto& [key, reporter] : sources_) {
    if (!pad || key.first.pad == *pad) reporter.relearn();
  }
}

HealthReporter& Roster::reporter_for(const FrameResults& frame, const std::string& camera) {
  if (frame.is_only_camera) return only_camera_;
  if (!frame.source) {
    throw Failure(GST_RESIDUAL_ERROR_FORMAT,
                  "nothing says which camera of this batch each result is from; put residual "
                  "after nvstreammux, or right before it with user-meta=true");
  }
  const auto known = sources_.find({*frame.source, camera});
  if (known != sources_.end()) return known->second;

  const Ref<gchar> suffix(g_uri_escape_string(camera.c_str(), nullptr, TRUE));
  const std::string path = path_.empty() ? "" : path_ + "." + suffix.get();
  for (const auto& [other, reporter] : sources_) {
    if (path.empty() || other.second != camera) continue;
    throw Failure(GST_RESIDUAL_ERROR_PROPERTY,
                  "two sources are called '" + camera +
                      "', and cannot share a baseline file; give each a name of its own");
  }
  HealthReporter& added =
      sources_.try_emplace({*frame.source, camera}, element_, health::CameraState(), path)
          .first->second;
  const auto segment = segments_.find(frame.source->pad);
  if (segment != segments_.end()) added.set_segment(segment->second);
  return added;
}

Ref<GstBuffer> Roster::process(Ref<GstBuffer> buffer, const ReportSettings& settings) {
  for (const FrameResults& frame : finder_.frames_in(buffer.get())) {
    buffer = make_meta_writable(std::move(buffer));
    GstResidualResult* result = find_health_result(frame.results);
    const gchar* camera = gst_residual_result_get_info(result)->camera;
    const bool has_key_frames = frame.is_only_camera ? has_key_frames_ : any_has_key_frames_;
    Ref<GstStructure> evidence =
        reporter_for(frame, camera).judge({buffer.get(), frame, result, has_key_frames}, settings);
    if (!evidence) continue;
    if (!frame.is_only_camera) {
      gst_structure_set(evidence.get(), "camera", G_TYPE_STRING, camera, nullptr);
    }
    evidence_ = std::move(evidence);
  }
  return buffer;
}

}  // namespace residual::gst
