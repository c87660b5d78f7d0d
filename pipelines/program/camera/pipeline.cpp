#include "camera/pipeline.hpp"

#include <gst/base/gstbasesrc.h>
#include <gst/video/gstvideodecoder.h>

#include <algorithm>
#include <utility>

#include "camera/decoder.hpp"
#include "camera/demuxer.hpp"
#include "camera/finding.hpp"
#include "camera/hls.hpp"
#include "camera/hooks.hpp"
#include "camera/recordings.hpp"
#include "camera/rtsp.hpp"
#include "camera/scene.hpp"
#include "camera/stills/still_decoder.hpp"
#include "camera/tls.hpp"
#include "camera/transport_stream.hpp"
#include "camera/truncation.hpp"
#include "health/carry_over.hpp"

namespace residual::runner {
namespace {

std::string name_of(const Stage& stage, std::size_t index) {
  return stage.factory + "-" + std::to_string(index);
}

/// Only element names and the user's own launch text. Every other value is set as a property.
std::string skeleton(const std::vector<Stage>& stages) {
  std::string text;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Stage& stage = stages[i];
    if (i > 0) text += stages[i - 1].is_decoder() ? " " : " ! ";
    text +=
        stage.factory.empty() ? stage.launch_text : stage.factory + " name=" + name_of(stage, i);
  }
  return text;
}

double stated_fps(GstElement* reader) {
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad_of(reader, "sink").get());
  int frames = 0;
  int seconds = 1;
  if (caps != nullptr) {
    gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &frames, &seconds);
  }
  return 1.0 * frames / seconds;
}

}  // namespace

Continuity::Continuity() : health(health::new_carry_over_context(), gst_context_unref) {}

Pipeline::Pipeline(CameraConfig camera, Continuity& continuity, Observer& observer)
    : camera_(std::move(camera)),
      observer_(observer),
      backlog_(camera_.source, observer),
      gates_{observer, backlog_, continuity.key_frames, camera_.source.key_frames_only,
             camera_.source.live != false} {
  open_authorities(camera_.source.tls);  // Here it can still throw, unlike when a source is made.
  build(plan_run(camera_));
  if (health_) gst_element_set_context(health_.get(), continuity.health.get());
  if (!camera_.baseline.empty()) set_property(health_.get(), "baseline-file", camera_.baseline);
  if (camera_.source.live != false) spare_recordings(pipeline_.get());

  on_each_element(pipeline_.get(), [this](GstElement* element) {
    try {
      prepare(element);
    } catch (const std::exception& error) {
      GST_ELEMENT_ERROR(element, CORE, FAILED, ("%s", error.what()), (nullptr));
    }
  });
  gst_bus_set_sync_handler(bus_.get(), on_message, this, nullptr);
  add_probe(residual_.get(), "sink", GST_PAD_PROBE_TYPE_BUFFER, [this](GstPad*, auto* info) {
    return admit(info) ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
  });
  watch_buffers((health_ ? health_ : residual_).get(), "src",
                [this](GstBuffer* frame) { report(frame); });
}

Pipeline::~Pipeline() {
  gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
}

void Pipeline::build(const std::vector<Stage>& stages) {
  pipeline_ = parse_launch(skeleton(stages));
  bus_.reset(gst_element_get_bus(pipeline_.get()));
  const auto element_of = [&](std::size_t i) {
    return Ref<GstElement>(
        gst_bin_get_by_name(GST_BIN(pipeline_.get()), name_of(stages[i], i).c_str()));
  };

  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Stage& stage = stages[i];
    if (stage.factory.empty()) continue;
    const Ref<GstElement> owner = element_of(i);
    GstElement* element = owner.get();
    for (const auto& [name, value] : stage.properties) set_property(element, name, value);
    if (stage.is_decoder()) {
      const auto link = stages[i + 1].factory == "queue" ? link_demuxer : link_decoder;
      link(element, element_of(i + 1).get());
    }
    if (stage.factory == "queue") {
      backlog_.attach(element, [this, element] { return comes_in_real_time(element); });
    }
    if (stage.factory == "appsrc") snapshots_.emplace(camera_.source, element, answer_, observer_);
    if (stage.factory == "videotestsrc") paint_test_scene(pad_of(element, "src").get());
    if (stage.factory == "rtspsrc") prepare_rtsp_client(element, camera_.source.tls);
    if (stage.factory == "residual") residual_ = element_of(i);
    if (stage.factory == "residualhealth") health_ = element_of(i);
  }
}

/// For every element: also those in the user's own text, and those that GStreamer plugs in later.
void Pipeline::prepare(GstElement* element) {
  const std::string_view name = factory_name(element);
  if (GST_IS_BASE_SRC(element)) prepare_source(element);
  if (GST_IS_VIDEO_DECODER(element) || name == kStillDecoder) gate_decoder(element, gates_);
  if (name == "tsdemux") flag_lost_packets(element);
  if (name == "tsdemux" || has_class(element, "Depayloader")) gates_.counts_packets = true;
  if (has_class(element, "Adaptive")) backlog_.expect_segments();
  // It would otherwise wait for tracks that never come, before it let any frame through.
  if (name == "multipartdemux" && is_http(camera_.source))
    set_property(element, "single-stream", "true");
  if (name == "rtpjitterbuffer") {
    if (camera_.source.live != false) ignore_stated_end(element);
    prepare_jitter_buffer(element, [this](bool lost) {
      if (lost) gates_.has_lost_packets = true;
      if (!has_frames_) observer_.on_data(Clock::now());
    });
  }
  if (name == "typefind") {
    const auto on_type = +[](GstElement*, guint, GstCaps* caps, Pipeline* self) noexcept {
      if (self->has_type_.exchange(true)) return;
      const char* type = gst_structure_get_name(gst_caps_get_structure(caps, 0));
      self->is_picture_ = starts_with(type, "image/");
    };
    g_signal_connect(element, "have-type", G_CALLBACK(on_type), this);
  }
}

void Pipeline::prepare_source(GstElement* source) {
  if (factory_name(source) == "souphttpsrc") {
    prepare_segment_client(source);
    if (is_http(camera_.source)) prepare_http_client(source, camera_.source.tls, answer_);
  }
  // It would retry for ever by itself, with a wrong passphrase too.
  if (factory_name(source) == "srtsrc" && camera_.source.kind == Source::Kind::Uri &&
      g_object_class_find_property(G_OBJECT_GET_CLASS(source), "auto-reconnect") != nullptr) {
    set_property(source, "auto-reconnect", "false");
  }
  // A file makes progress while it is read. A parser holds a stream back until its first key frame.
  const bool is_file = camera_.source.live == false;
  if (!is_file && !has_class(source, "Network")) return;
  watch_buffers(source, "src", [this, is_file](GstBuffer*) {
    if (is_file || !has_frames_) observer_.on_data(Clock::now());
  });
}

bool Pipeline::comes_in_real_time(GstElement* queue) const {
  if (snapshots_ || camera_.source.kind == Source::Kind::Rtsp) return true;
  if (answer_.has_length && !backlog_.is_segmented()) return false;
  gint64 length = 0;
  return !gst_pad_peer_query_duration(pad_of(queue, "sink").get(), GST_FORMAT_TIME, &length) ||
         length <= 0;
}

/// The last check before a frame is measured.
bool Pipeline::admit(GstPadProbeInfo* info) {
  GstBuffer* frame = GST_PAD_PROBE_INFO_BUFFER(info);
  const bool is_damaged = GST_BUFFER_FLAG_IS_SET(frame, GST_BUFFER_FLAG_CORRUPTED);
  if (is_damaged || backlog_.is_late()) {
    observer_.on_skipped(is_damaged ? Skip::Damaged : Skip::Late, backlog_.sent());
    return false;
  }
  // MJPEG over HTTP has no timestamps, and health needs them.
  if (is_real_time() && (answer_.is_multipart || !GST_BUFFER_PTS_IS_VALID(frame))) {
    info->data = frame = gst_buffer_make_writable(frame);
    GST_BUFFER_PTS(frame) = std::chrono::nanoseconds(backlog_.sent() - made_).count();
  }
  return true;
}

void Pipeline::report(GstBuffer* frame) {
  has_frames_ = true;
  latest_pts_ = GST_BUFFER_PTS(frame);
  const auto copy = [&] { return copier_.copy(frame, pad_of(residual_.get(), "src").get()); };
  observer_.on_frame(
      {frame, backlog_.sent(), stated_fps(residual_.get()), std::exchange(finding_, {}), copy});
}

/// These come on the streaming thread: an alarm just before its frame, and the still decoder's
/// warning in place of one.
GstBusSyncReply Pipeline::on_message(GstBus*, GstMessage* message, gpointer data) noexcept {
  auto& self = *static_cast<Pipeline*>(data);
  if (GST_MESSAGE_SRC(message) == GST_OBJECT_CAST(self.health_.get()) &&
      gst_message_has_name(message, "residual-health")) {
    self.finding_ = finding_in(message);
  }
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING && GST_IS_ELEMENT(message->src) &&
      factory_name(GST_ELEMENT(message->src)) == kStillDecoder) {
    self.observer_.on_skipped(Skip::Damaged, self.backlog_.sent());
  }
  return GST_BUS_PASS;
}

void Pipeline::relearn() {
  g_signal_emit_by_name(health_.get(), "relearn");
}

void Pipeline::play() {
  if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
    // An element's own error, if it posted one, is ahead of this on the bus.
    GST_ELEMENT_ERROR(pipeline_.get(), CORE, STATE_CHANGE, ("it would not start"), (nullptr));
  }
}

Message Pipeline::next_message(Seconds timeout) {
  if (snapshots_ && !ending_.valid()) {
    if (Message failure = snapshots_->poll()) return failure;
  }
  constexpr auto kWanted = static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING |
                                                       GST_MESSAGE_EOS | GST_MESSAGE_LATENCY);
  Message message(gst_bus_timed_pop_filtered(bus_.get(), timeout.count() * GST_SECOND, kWanted));
  if (message && GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_LATENCY) {
    gst_bin_recalculate_latency(GST_BIN(pipeline_.get()));
    message.reset();
  }
  return message;
}

void Pipeline::send_end_of_stream() {
  // This blocks for as long as a sink does, and only the destructor can release that.
  ending_ = std::async(std::launch::async, [this] {
    gst_pad_send_event(pad_of(residual_.get(), "sink").get(), gst_event_new_eos());
    // For any other branch. A source that has stopped meanwhile would leak the event.
    GstElement* pipeline = pipeline_.get();
    GST_STATE_LOCK(pipeline);
    if (GST_STATE_TARGET(pipeline) > GST_STATE_READY) {
      gst_element_send_event(pipeline, gst_event_new_eos());
    }
    GST_STATE_UNLOCK(pipeline);
  });
}

std::optional<std::string> Pipeline::truncation() const {
  return find_truncation(residual_.get(), camera_.source);
}

std::optional<Seconds> Pipeline::duration() const {
  gint64 nanoseconds = 0;
  if (!gst_pad_peer_query_duration(pad_of(residual_.get(), "sink").get(), GST_FORMAT_TIME,
                                   &nanoseconds) ||
      nanoseconds <= 0) {
    return std::nullopt;
  }
  return std::chrono::nanoseconds(nanoseconds);
}

std::optional<double> Pipeline::progress() const {
  const auto whole = duration();
  const GstClockTime pts = latest_pts_;
  g_autoptr(GstEvent) event =
      gst_pad_get_sticky_event(pad_of(residual_.get(), "sink").get(), GST_EVENT_SEGMENT, 0);
  if (!whole || event == nullptr) return std::nullopt;
  const GstSegment* segment = nullptr;
  gst_event_parse_segment(event, &segment);
  if (segment->format != GST_FORMAT_TIME) return std::nullopt;
  const GstClockTime position = gst_segment_to_stream_time(segment, GST_FORMAT_TIME, pts);
  if (!GST_CLOCK_TIME_IS_VALID(position)) return std::nullopt;
  return std::min(std::chrono::nanoseconds(position) / *whole, 1.0);
}

Measures Pipeline::evidence() const {
  g_autoptr(GstStructure) evidence = nullptr;
  if (health_) g_object_get(health_.get(), "evidence", &evidence, nullptr);
  return figures_in(evidence);
}

std::map<double, Seconds> Pipeline::latency() const {
  g_autoptr(GstStructure) stats = nullptr;
  g_object_get(residual_.get(), "stats", &stats, nullptr);
  std::map<double, Seconds> quantiles;
  for (const int percentile : {50, 99}) {
    guint64 nanoseconds = 0;
    const std::string field = "latency-p" + std::to_string(percentile);
    if (gst_structure_get_uint64(stats, field.c_str(), &nanoseconds)) {
      quantiles[percentile / 100.0] = std::chrono::nanoseconds(nanoseconds);
    }
  }
  return quantiles;
}

}  // namespace residual::runner
