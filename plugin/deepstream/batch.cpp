// Reads a batch's frames and objects.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "deepstream/library.hpp"

namespace residual::gst::deepstream {
namespace {

/// DeepStream 6.3 has no names, and gets the overload below.
template <typename Frame>
auto name_of(const Frame& frame, int /*preferred*/) -> decltype(frame.sensorInfo_meta.sensor_name) {
  for (const char* name : {frame.sensorInfo_meta.sensor_name, frame.sensorInfo_meta.sensor_id}) {
    if (name != nullptr && *name != '\0') return name;
  }
  return nullptr;
}

template <typename Frame>
const char* name_of(const Frame& /*frame*/, long /*otherwise*/) {
  return nullptr;
}

/// A frame's views follow each other. Only the legacy muxer numbers them.
guint view_of(const NvDsFrameMeta& frame, const std::vector<BatchedFrame>& earlier) {
  if (frame.num_surfaces_per_frame <= 1) return 0;
  const auto of_same_pad = [&](const auto& other) { return other.source.pad == frame.pad_index; };
  return std::count_if(earlier.begin(), earlier.end(), of_same_pad) % frame.num_surfaces_per_frame;
}

/// Each edge goes to the nearest pixel. A box with an edge that is not a number is empty.
Rect box_of(const NvOSD_RectParams& box) {
  const double right = double{box.left} + box.width;
  const double bottom = double{box.top} + box.height;
  if (std::isnan(right) || std::isnan(bottom)) return {};
  constexpr double kFarOutside = 1 << 20;
  const auto edge = [&](double at) {
    return int(std::lround(std::clamp(at, -kFarOutside, kFarOutside)));
  };
  return {edge(box.left), edge(box.top), edge(right) - edge(box.left),
          edge(bottom) - edge(box.top)};
}

std::optional<Batch> read_batch(GstBuffer* buffer) {
  const LockedBatch locked(buffer);
  if (!locked) return std::nullopt;
  Batch batch = {{}, locked.get()->max_frames_in_batch};
  batch.frames.reserve(locked.get()->num_frames_in_batch);
  for_each<NvDsFrameMeta>(locked.get()->frame_meta_list, [&](const NvDsFrameMeta& frame) {
    const Source source = {frame.pad_index, view_of(frame, batch.frames)};
    batch.frames.push_back({frame.batch_id, source, frame.buf_pts, name_of(frame, 0)});
  });
  batch.capacity = std::max<guint>(batch.capacity, batch.frames.size());
  return batch;
}

/// One camera's frames follow each other in time.
std::optional<guint> shared_pad(const std::vector<BatchedFrame>& frames) {
  for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
    const auto is_not_before = [&](const BatchedFrame& other) {
      return other.source == frame->source && GST_CLOCK_TIME_IS_VALID(other.pts) &&
             other.pts >= frame->pts;
    };
    if (std::any_of(frames.begin(), frame, is_not_before)) return frame->source.pad;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Batch> batch_of(GstBuffer* buffer, Warnings& warnings) {
  std::optional<Batch> batch = read_batch(buffer);
  if (const std::optional<guint> pad = batch ? shared_pad(batch->frames) : std::nullopt) {
    warnings.post_once({GST_RESIDUAL_ERROR_FRAME,
                        "two cameras seem to be source " + std::to_string(*pad) +
                            ", and are mixed up. A frame keeps the pad of its first nvstreammux, "
                            "so give each camera a sink_N there that no other has"});
  }
  return batch;
}

void find_objects(GstBuffer* buffer, guint slot, const ObjectChoice& wanted, bool user_meta,
                  Detections& found) {
  const LockedBatch locked(buffer);
  for_each<NvDsObjectMeta>(locked.frame(slot).obj_meta_list, [&](NvDsObjectMeta& object) {
    const std::string_view label(object.obj_label, strnlen(object.obj_label, MAX_LABEL_SIZE));
    const std::string number = std::to_string(object.class_id);
    if (!wanted.has(label) && !wanted.has(number)) return;
    const bool tracked = object.object_id != UNTRACKED_OBJECT_ID;
    found.push_back({tracked ? std::optional(object.object_id) : std::nullopt,
                     label.empty() ? number : std::string(label), box_of(object.rect_params),
                     user_meta ? add_object_record : nullptr, &object});
  });
}

}  // namespace residual::gst::deepstream
