#include "camera/decoder_gate.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "camera/hooks.hpp"
#include "camera/lone_key_frames.hpp"
#include "common/elements.hpp"
#include "common/log.hpp"

namespace residual::runner {
namespace {

/// While frames are late they are decoded but not measured. If that has not caught up by now, the
/// decoder itself is too slow.
constexpr Seconds kTimeToCatchUp{1};
/// A new connection to a playlist starts with a few old segments, which arrive within this time.
constexpr Seconds kReplayTime{5};
constexpr std::size_t kKeyFramesRemembered = 256;
/// The most frames that H.264 and H.265 let a decoder hold back.
constexpr int kMostReordered = 16;

/// Their parsers and depayloaders mark key frames. Other formats' marks cannot be relied on.
constexpr const char* kInterCodecs[] = {"video/x-h264", "video/x-h265", "video/mpeg", "video/x-vp8",
                                        "video/x-vp9",  "video/x-av1",  nullptr};

/// Cameras may pad a JPEG after its end marker.
bool has_jpeg_end(GstBuffer* frame) {
  char tail[4096];
  const std::size_t size = gst_buffer_get_size(frame);
  const std::size_t got =
      gst_buffer_extract(frame, size - std::min(size, sizeof tail), tail, sizeof tail);
  return std::string_view(tail, got).rfind("\xFF\xD9") != std::string_view::npos;
}

class DecoderGate {
 public:
  DecoderGate(GstElement* decoder, GateContext& context) : decoder_(decoder), context_(context) {}

  void on_event(GstPadProbeInfo* info) {
    GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      const char* codec = gst_structure_get_name(gst_caps_get_structure(caps, 0));
      is_inter_ = g_strv_contains(kInterCodecs, codec);
      is_jpeg_ = g_str_equal(codec, "image/jpeg");
      if (is_libav() && context_.may_be_live) choose_threads();
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
      GstSegment segment;
      gst_event_copy_segment(event, &segment);
      has_whole_frames_ = segment.format == GST_FORMAT_TIME;
      if (!context_.key_frames_only || !is_libav()) return;
      // This makes it give out each frame at once, and not when the next key frame has come.
      segment.flags = GstSegmentFlags(segment.flags | GST_SEGMENT_FLAG_TRICKMODE_KEY_UNITS);
      info->data = gst_event_new_segment(&segment);
      gst_event_set_seqnum(GST_PAD_PROBE_INFO_EVENT(info), gst_event_get_seqnum(event));
      gst_event_unref(event);
    }
  }

  bool admit_input(GstBuffer* frame) {
    if (!has_whole_frames_ && !is_inter_) return true;
    const bool is_key = !GST_BUFFER_FLAG_IS_SET(frame, GST_BUFFER_FLAG_DELTA_UNIT) ||
                        (!is_inter_ && !context_.key_frames_only);
    if (is_replayed(frame, is_key)) return false;
    const std::optional<Skip> fault = fault_of(frame, is_key);
    if (fault) {
      if (!shut_for_ && fault != Skip::NotKeyFrame) {
        GST_CAT_DEBUG_OBJECT(debug_category(), decoder_,
                             "%s, so waiting for a key frame: %" GST_PTR_FORMAT,
                             fault == Skip::Damaged ? "damaged" : "late", frame);
        forget_earlier_frames(*fault);
      }
      shut_for_ = fault;
    } else if (is_key && shut_for_) {
      open(frame);
    }
    if (!shut_for_) return true;
    skipped_for_ = shut_for_;
    context_.observer.on_skipped(*shut_for_, context_.backlog.sent());
    return false;
  }

  /// Frames that are shown before the key frame that ended a gap are old, or refer into the gap.
  bool admit_output(GstBuffer* frame) {
    if (forgetting_for_) {
      context_.observer.on_skipped(*forgetting_for_, context_.backlog.sent());
      return false;
    }
    if (suspects_ == 0) return true;
    if (!GST_BUFFER_PTS_IS_VALID(frame) || GST_BUFFER_PTS(frame) >= resumed_at_) {
      suspects_ = 0;
      return true;
    }
    --suspects_;
    context_.observer.on_skipped(resumed_after_, context_.backlog.sent());
    return false;
  }

  bool is_forgetting() const { return forgetting_for_.has_value(); }

 private:
  bool is_libav() const { return starts_with(factory_name(decoder_), "avdec_"); }

  /// Each of libav's frame threads would hold a frame back.
  void choose_threads() {
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(decoder_), "thread-type") == nullptr)
      return;
    gst_util_set_object_arg(G_OBJECT(decoder_), "thread-type", "slice");
  }

  /// Not every key frame is a clean start: with an open GOP or intra refresh, later frames still
  /// refer to earlier ones. A still-frame event makes libav give up those that it holds, so that it
  /// knows which frames lack a reference, and does not paint them from stale ones. What it gives up
  /// has not been through that check, and is left out.
  void forget_earlier_frames(Skip why) {
    if (!is_inter_ || !is_libav()) return;
    forgetting_for_ = why;
    gst_pad_send_event(pad_of(decoder_, "sink").get(), gst_video_event_new_still_frame(TRUE));
    forgetting_for_.reset();
  }

  /// A server may go on offering a dead camera's last segments, which must not pass as new.
  bool is_replayed(GstBuffer* frame, bool is_key) {
    if (!is_key || !context_.backlog.is_segmented() || !context_.backlog.is_real_time()) {
      return replaying_;
    }
    if (!first_key_frame_) first_key_frame_ = Clock::now();
    replaying_ = context_.history.add(frame) && !has_opened_ &&
                 Clock::now() - *first_key_frame_ < kReplayTime;
    return replaying_;
  }

  std::optional<Skip> fault_of(GstBuffer* frame, bool is_key) {
    const bool follows_overflow = context_.backlog.take_gap();
    if (context_.key_frames_only && !is_key) return Skip::NotKeyFrame;
    if (is_damaged(frame, is_key)) return Skip::Damaged;
    if (follows_overflow && !is_key) return Skip::Late;
    if (!context_.backlog.is_late()) {
      late_since_.reset();
      return std::nullopt;
    }
    if (!late_since_) late_since_ = Clock::now();
    const bool next_depends_on_it = is_inter_ && !context_.key_frames_only;
    if (next_depends_on_it && Clock::now() - *late_since_ < kTimeToCatchUp) return std::nullopt;
    return Skip::Late;
  }

  bool is_damaged(GstBuffer* frame, bool is_key) {
    if (GST_BUFFER_FLAG_IS_SET(frame, GST_BUFFER_FLAG_CORRUPTED)) return true;
    if (is_jpeg_) {
      // The decoder would fill the rest with grey. Some cameras never send the marker.
      const bool has_end = has_jpeg_end(frame);
      sends_jpeg_ends_ |= has_end;
      return sends_jpeg_ends_ && !has_end;
    }
    if (!is_inter_ || !context_.counts_packets || !GST_BUFFER_IS_DISCONT(frame)) return false;
    // Demuxers drop a broken frame whole, but RTP's depayloaders pass on what is left of it.
    return is_key ? context_.has_lost_packets.load() : has_opened_;
  }

  void open(GstBuffer* key_frame) {
    GST_CAT_DEBUG_OBJECT(debug_category(), decoder_, "decoding from %" GST_PTR_FORMAT, key_frame);
    shut_for_.reset();
    has_opened_ = true;
    const std::optional<Skip> gap = std::exchange(skipped_for_, std::nullopt);
    if (!gap || context_.key_frames_only || !GST_BUFFER_PTS_IS_VALID(key_frame)) return;
    resumed_at_ = GST_BUFFER_PTS(key_frame);
    resumed_after_ = *gap;
    suspects_ = kMostReordered;
  }

  GstElement* const decoder_;
  GateContext& context_;

  // For the thread that feeds the decoder.
  bool is_inter_ = false;
  bool is_jpeg_ = false;
  bool has_whole_frames_ = true;
  bool sends_jpeg_ends_ = false;
  bool has_opened_ = false;
  bool replaying_ = false;
  std::optional<Skip> shut_for_ = Skip::BeforeKeyFrame;
  std::optional<Skip> skipped_for_;
  std::optional<Skip> forgetting_for_;  ///< Only libav has it, which has no output thread.
  std::optional<Clock::time_point> late_since_;
  std::optional<Clock::time_point> first_key_frame_;

  // A hardware decoder gives out frames on a thread of its own.
  std::atomic<GstClockTime> resumed_at_ = 0;
  std::atomic<Skip> resumed_after_ = Skip::BeforeKeyFrame;
  std::atomic<int> suspects_ = 0;
};

}  // namespace

bool KeyFrameHistory::add(GstBuffer* frame) {
  GstMapInfo map;
  if (!gst_buffer_map(frame, &map, GST_MAP_READ)) return false;
  // The end of a frame is picture data, while a parser may change the headers before it.
  const std::string_view bytes(reinterpret_cast<const char*>(map.data), map.size);
  const std::size_t hash =
      std::hash<std::string_view>()(bytes.substr(map.size - std::min<gsize>(map.size, 1024)));
  gst_buffer_unmap(frame, &map);

  const std::lock_guard guard(lock_);
  if (std::find(hashes_.begin(), hashes_.end(), hash) != hashes_.end()) return true;
  if (hashes_.size() == kKeyFramesRemembered) hashes_.pop_front();
  hashes_.push_back(hash);
  return false;
}

void gate_decoder(GstElement* decoder, GateContext& context) {
  const auto gate = std::make_shared<DecoderGate>(decoder, context);
  add_probe(decoder, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, [gate](GstPad*, auto* info) {
    gate->on_event(info);
    return GST_PAD_PROBE_OK;
  });
  add_probe(decoder, "src", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, [gate](GstPad*, auto* info) {
    const bool is_ours =
        gate->is_forgetting() && GST_EVENT_TYPE(info->data) == GST_EVENT_CUSTOM_DOWNSTREAM;
    return is_ours ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
  });
  filter_buffers(decoder, "sink", [gate](GstBuffer* frame) { return gate->admit_input(frame); });
  // After the gate, so that it gets only key frames.
  if (context.key_frames_only && factory_name(decoder) == "avdec_h264")
    renumber_key_frames(decoder);
  filter_buffers(decoder, "src", [gate](GstBuffer* frame) { return gate->admit_output(frame); });
}

}  // namespace residual::runner
