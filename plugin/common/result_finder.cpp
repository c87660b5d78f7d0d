#include "common/result_finder.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "meta/result.hpp"

namespace residual::gst {
namespace {

/// Single buffers may lack a result, as with `residual every=N`.
constexpr guint64 kBuffersBeforeWarning = 100;

template <typename Visit>
void for_each_meta(GstBuffer* buffer, Visit visit) {
  gpointer position = nullptr;
  while (GstResidualMeta* meta = gst_buffer_iterate_residual_meta(buffer, &position)) visit(meta);
}

Ref<GstResidualResult> share(GstResidualResult* result) {
  return Ref<GstResidualResult>(g_object_ref(result));
}

bool same_measurement(GstResidualResult* a, GstResidualResult* b) {
  return a->measurement == b->measurement;
}

/// Sorts a buffer's results by frame, whichever way and however often each one came.
class FrameList {
 public:
  /// `frame` is the one that the result was attached to, if any. A result that was measured in a
  /// batch knows better, as a tiler puts those of all cameras on one frame.
  void add(GstResidualResult* result, const deepstream::BatchedFrame* frame) {
    for (FrameResults& known : frames_) {
      for (Ref<GstResidualResult>& other : known.results) {
        if (same_measurement(other.get(), result)) return other.reset(g_object_ref(result));
      }
    }
    const Measurement& measured = measurement_of(result);
    FrameResults place;
    if (frame != nullptr) place = {{}, frame->pts, frame->slot, false, frame->source};
    if (measured.source) {
      place.source = measured.source;
      place.pts = measured.info.pts;
    }
    auto found = std::find_if(frames_.begin(), frames_.end(), [&](const FrameResults& known) {
      return known.source == place.source && known.pts == place.pts &&
             (known.slot == place.slot || !place.slot);
    });
    if (found == frames_.end()) found = frames_.insert(found, std::move(place));
    const auto later = std::find_if(found->results.begin(), found->results.end(), [&](auto& other) {
      return measurement_of(other.get()).serial > measured.serial;
    });
    found->results.insert(later, share(result));
  }

  std::vector<FrameResults> take() { return std::move(frames_); }

 private:
  std::vector<FrameResults> frames_;
};

/// The frame of the batch that a meta on the batch itself is about, as far as can be told.
const deepstream::BatchedFrame* frame_of(GstResidualResult* result,
                                         const deepstream::Batch& batch) {
  const Measurement& measured = measurement_of(result);
  if (batch.frames.size() == 1) return batch.frames.data();
  for (const deepstream::BatchedFrame& frame : batch.frames) {
    if (measured.source == frame.source && measured.info.pts == frame.pts) return &frame;
  }
  return nullptr;
}

std::vector<FrameResults> frames_in_batch(GstBuffer* buffer, const deepstream::Batch& batch) {
  FrameList list;
  for (const deepstream::BatchedFrame& frame : batch.frames) {
    const deepstream::Attachments attached = deepstream::attachments_of(buffer, frame.slot);
    for (GstBuffer* carrier : attached.carriers) {
      for_each_meta(carrier,
                    [&](auto* meta) { list.add(gst_residual_meta_get_result(meta), &frame); });
    }
    for (GstResidualResult* result : attached.records) list.add(result, &frame);
  }
  for_each_meta(buffer, [&](GstResidualMeta* meta) {
    GstResidualResult* result = gst_residual_meta_get_result(meta);
    list.add(result, frame_of(result, batch));
  });
  return list.take();
}

}  // namespace

void ResultFinder::start() {
  *this = ResultFinder(element_);
  deepstream::load();
}

std::optional<SourceEvent> ResultFinder::saw(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_EOS) warn_if_none();
  return muxer_.saw(event);
}

std::vector<FrameResults> ResultFinder::frames_in(GstBuffer* buffer) {
  const std::optional<deepstream::Batch> batch = deepstream::batch_of(buffer, warnings_);
  was_batched_ = batch.has_value();
  std::vector<FrameResults> frames;
  // Some converters drop the batch meta and keep ours.
  if (batch || muxer_.sources() > 0) {
    frames = frames_after_muxer(buffer, batch.value_or(deepstream::Batch{{}, 1}));
  } else {
    for_each_meta(buffer, [&](GstResidualMeta* meta) {
      if (frames.empty()) frames.push_back({{}, GST_BUFFER_PTS(buffer)});
      frames[0].results.push_back(share(gst_residual_meta_get_result(meta)));
    });
  }
  settled_ = settled_ || !frames.empty();
  if (++buffers_ == kBuffersBeforeWarning) warn_if_none();
  return frames;
}

std::vector<FrameResults> ResultFinder::frames_after_muxer(GstBuffer* buffer,
                                                           const deepstream::Batch& batch) {
  std::vector<FrameResults> frames = frames_in_batch(buffer, batch);
  const guint capacity = std::max<guint>(batch.capacity, frames.size());
  for (FrameResults& frame : frames) {
    // The legacy muxer heaps its inputs' metas on the batch, with no word of whose they are.
    const bool heaped = !frame.source && muxer_.sources() > 1 &&
                        !measurement_of(frame.results.back().get()).after_muxer;
    frame.is_only_camera =
        !heaped && muxer_.is_only_camera(frame.source.value_or(Source{}), capacity);
    // A muxer makes up its batches' times.
    if (!frame.source || (frame.is_only_camera && muxer_.sources() == 0))
      frame.pts = GST_BUFFER_PTS(buffer);
  }
  return frames;
}

std::vector<Ref<GstResidualResult>> ResultFinder::results_of_one_camera(GstBuffer* buffer) {
  std::vector<FrameResults> frames = frames_in(buffer);
  if (frames.empty()) return {};
  if (frames.size() == 1 && frames[0].is_only_camera) return std::move(frames[0].results);
  const gchar* name = GST_OBJECT_NAME(gst_element_get_factory(element_));
  throw Failure(GST_RESIDUAL_ERROR_FORMAT,
                std::string(name) +
                    " takes one camera, and this is a batch of several; put it before nvstreammux "
                    "or after nvstreamdemux");
}

void ResultFinder::warn_if_none() {
  if (settled_ || buffers_ == 0) return;
  settled_ = true;
  const std::string why_unread = muxer_.sources() > 0 ? deepstream::load() : "";
  const std::string text =
      why_unread.empty() ? "no buffer had a GstResidualMeta: put residual upstream, and nothing "
                           "that drops metas in between"
                         : "the results in nvstreammux's batches cannot be read: " + why_unread;
  warnings_.post_once({GST_STREAM_ERROR_FAILED, text});
}

void set_health_everywhere(GstBuffer* buffer, deepstream::Slot slot, GstResidualResult* result,
                           GstResidualHealthState health, const gchar* const* alarms) {
  const auto set_in = [&](GstBuffer* holder) {
    for_each_meta(holder, [&](GstResidualMeta* meta) {
      if (!same_measurement(gst_residual_meta_get_result(meta), result)) return;
      gst_buffer_set_residual_health(holder, meta, health, alarms);
    });
  };
  set_in(buffer);
  if (slot) {
    for (GstBuffer* carrier : deepstream::attachments_of(buffer, *slot).carriers) set_in(carrier);
  }
  deepstream::set_health(buffer, slot, result, health, alarms);
}

}  // namespace residual::gst
