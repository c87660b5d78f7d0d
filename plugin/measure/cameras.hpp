#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "deepstream/deepstream.hpp"
#include "session/session.hpp"

namespace residual::gst {

/// What `residual` remembers of one camera.
struct Camera {
  std::optional<Source> source;  ///< None outside of batches.
  SourceId id = 0;               ///< The session's.
  bool is_only_one = true;       ///< See MuxerWatch.
  std::string own_name = {};     ///< DeepStream's, if it has one.
  guint64 frames = 0;
  std::string region_warning = {};  ///< The one that was posted, for as long as it holds.

  /// The record's `camera`, given the element's.
  std::string label(const std::string& element_label) const;
};

/// A frame that has come in.
struct Arrival {
  Camera* camera;  ///< It lasts until the next event.
  guint64 number;  ///< Among that camera's frames.
  GstClockTime pts;
  bool after_muxer;  ///< See Measurement.
  deepstream::Slot slot = std::nullopt;
  bool fills_buffer = true;  ///< No other frame is in it.
};

/// The cameras whose frames reach `residual`: one, or a muxer's. Only the streaming thread calls
/// it.
class Cameras {
 public:
  // Each counts a frame in.
  Arrival arrive(GstBuffer* buffer);
  Arrival arrive(const deepstream::Batch& batch, const deepstream::BatchedFrame& frame);

  /// If the event is a muxer's, and says that one of its sources starts anew or is gone, this
  /// breaks off that source's history in `session`, and returns its pad.
  std::optional<guint> follow(GstEvent* event, Session& session);

  /// No camera's next frame is compared with its last.
  void forget_previous_frames(Session& session) const;

 private:
  Camera& camera_of(std::optional<Source> source);

  MuxerWatch muxer_;
  std::map<std::optional<Source>, Camera> cameras_;
  SourceId next_id_ = 0;
};

}  // namespace residual::gst
