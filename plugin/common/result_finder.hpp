#pragma once

#include <gst/residual/residual.h>

#include <optional>
#include <vector>

#include "common/failure.hpp"
#include "common/ref.hpp"
#include "deepstream/deepstream.hpp"

namespace residual::gst {

/// The results for one frame of a buffer.
struct FrameResults {
  /// One for each `residual` that measured it, the furthest upstream first. There is at least one.
  std::vector<Ref<GstResidualResult>> results;
  GstClockTime pts = GST_CLOCK_TIME_NONE;
  deepstream::Slot slot = std::nullopt;

  bool is_only_camera = true;  ///< See MuxerWatch.
  /// If neither this nor the above is set, the results may be those of several cameras.
  std::optional<Source> source = std::nullopt;
};

/// Finds results for an element that reads them: in metas, or wherever DeepStream's muxers and
/// demuxers have put them. It tells the user, once, when there are none. One thread may call it.
class ResultFinder {
 public:
  explicit ResultFinder(GstElement* element) : element_(element) {}

  /// Starts anew, with a stream.
  void start();

  /// Takes each downstream event, and returns what it says if it is a muxer's.
  std::optional<SourceEvent> saw(GstEvent* event);

  /// In the batch's order. Frames without a result are left out.
  std::vector<FrameResults> frames_in(GstBuffer* buffer);

  /// For an element that takes one camera. It may be empty. Throws Failure if there are several.
  std::vector<Ref<GstResidualResult>> results_of_one_camera(GstBuffer* buffer);

  /// Whether the last buffer had been through a muxer, as a demuxer's have too.
  bool was_batched() const { return was_batched_; }

 private:
  std::vector<FrameResults> frames_after_muxer(GstBuffer* buffer, const deepstream::Batch& batch);
  void warn_if_none();

  GstElement* element_;
  Warnings warnings_{element_};
  MuxerWatch muxer_;
  guint64 buffers_ = 0;
  bool settled_ = false;  ///< A result has been seen, or the warning given.
  bool was_batched_ = false;
};

/// Gives a result of the writable buffer this health, in every place where that result is kept.
void set_health_everywhere(GstBuffer* buffer, deepstream::Slot slot, GstResidualResult* result,
                           GstResidualHealthState health, const gchar* const* alarms);

}  // namespace residual::gst
