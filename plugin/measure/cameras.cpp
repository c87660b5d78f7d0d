#include "measure/cameras.hpp"

#include "common/ref.hpp"

namespace residual::gst {

std::string Camera::label(const std::string& element_label) const {
  if (!source || is_only_one) return element_label;
  std::string label =
      own_name.empty() ? element_label + "-" + std::to_string(source->pad) : own_name;
  return source->view == 0 ? label : label + "." + std::to_string(source->view);
}

Camera& Cameras::camera_of(std::optional<Source> source) {
  const auto known = cameras_.find(source);
  if (known != cameras_.end()) return known->second;
  return cameras_[source] = {source, next_id_++};
}

Arrival Cameras::arrive(GstBuffer* buffer) {
  Camera& camera = camera_of(std::nullopt);
  return {&camera, camera.frames++, GST_BUFFER_PTS(buffer), muxer_.sources() > 0};
}

Arrival Cameras::arrive(const deepstream::Batch& batch, const deepstream::BatchedFrame& frame) {
  Camera& camera = camera_of(frame.source);
  camera.is_only_one = muxer_.is_only_camera(frame.source, batch.capacity);
  if (frame.name != nullptr && camera.own_name != frame.name) {
    camera.own_name = Ref<gchar>(g_utf8_make_valid(frame.name, -1)).get();
  }
  return {&camera, camera.frames++, frame.pts, false, frame.slot, batch.frames.size() == 1};
}

std::optional<guint> Cameras::follow(GstEvent* event, Session& session) {
  using Kind = SourceEvent::Kind;
  const std::optional<SourceEvent> said = muxer_.saw(event);
  // A new segment is all that a muxer passes on of a seek.
  if (!said || said->kind == Kind::Added) return std::nullopt;
  for (auto entry = cameras_.begin(); entry != cameras_.end();) {
    const Camera& camera = entry->second;
    const bool is_meant = camera.source && camera.source->pad == said->pad;
    if (is_meant) session.forget(camera.id);
    entry = is_meant && said->kind == Kind::Removed ? cameras_.erase(entry) : std::next(entry);
  }
  return said->pad;
}

void Cameras::forget_previous_frames(Session& session) const {
  for (const auto& [source, camera] : cameras_) session.forget(camera.id);
}

}  // namespace residual::gst
