// `residualselect`: passes on only the frames worth keeping, by their meta alone.

#include "common/element.hpp"

#include <atomic>
#include <cmath>

#include "common/extras_query.hpp"
#include "common/failure.hpp"
#include "common/measure_choice.hpp"
#include "common/pools.hpp"
#include "common/result_finder.hpp"
#include "elements.hpp"
#include "select/selector.hpp"

GST_DEBUG_CATEGORY_STATIC(residualselect_debug);
#define GST_CAT_DEFAULT residualselect_debug

namespace residual::gst {
namespace {

struct SelectSettings {
  int measure = 0;
  double interval = 0;
  double min = 0;

  const char* measure_name() const { return gst_residual_measure_names()[measure]; }
  GstClockTime interval_time() const { return std::llround(interval * GST_SECOND); }
};

const Properties<SelectSettings>& properties() {
  using P = Property<SelectSettings>;
  static const Properties<SelectSettings> all = {
      P::choice("measure", &SelectSettings::measure, measure_type("GstResidualSelectMeasure"),
                measure_index("detail"), "What frames are ranked by. Higher is better"),
      P::real("interval", &SelectSettings::interval, 0, 86400, 0,
              "Seconds from which only the best frame is kept. 0 judges each frame alone"),
      P::real("min", &SelectSettings::min, 0, G_MAXDOUBLE, 0, "Frames below this are never kept")};
  return all;
}

class SelectElement : public ElementWith<SelectSettings> {
 public:
  explicit SelectElement(GstElement* element)
      : ElementWith(element, properties()),
        sink_(add_pad(element, "sink")),
        source_(add_pad(element, "src")) {
    for (GstPad* pad : {sink_, source_}) {
      GST_PAD_SET_PROXY_CAPS(pad);
      GST_PAD_SET_PROXY_ALLOCATION(pad);
    }
    gst_pad_set_chain_function(sink_, [](GstPad*, GstObject* parent, GstBuffer* buffer) {
      return state_of<SelectElement>(parent).chain(Ref<GstBuffer>(buffer));
    });
    gst_pad_set_event_function(sink_, [](GstPad*, GstObject* parent, GstEvent* event) {
      return state_of<SelectElement>(parent).sink_event(event);
    });
    const auto query = [](GstPad* pad, GstObject* parent, GstQuery* asked) {
      return state_of<SelectElement>(parent).query(pad, asked);
    };
    for (GstPad* pad : {sink_, source_}) gst_pad_set_query_function(pad, query);
    request_extras(sink_, [this] { return Extras{is_of_change(settings()->measure_name())}; });
  }

  void start() override {
    finder_.start();
    has_sent_ = false;
  }

  void stop() noexcept override { selector_.take(); }

 private:
  GstFlowReturn chain(Ref<GstBuffer> frame) noexcept {
    const auto now = settings();
    std::optional<double> score;
    if (!guarded(element(), [&] { score = score_of(frame.get(), *now); })) return GST_FLOW_ERROR;

    const GstClockTime interval = now->interval_time();
    if (interval_.exchange(interval) != interval) {
      gst_element_post_message(element(), gst_message_new_latency(GST_OBJECT(element())));
    }
    const GstClockTime time = GST_BUFFER_PTS(frame.get());
    if (selector_.is_over_at(time, interval)) {
      if (const GstFlowReturn flow = release(); flow != GST_FLOW_OK) return flow;
    }
    selector_.add(std::move(frame), score);
    if (selector_.is_over_at(time, interval)) return release();
    // The sink must preroll now, or a tee's other branches would fill up and stop the stream.
    return has_sent_ ? GST_FLOW_OK : push_gap(time, 0);
  }

  std::optional<double> score_of(GstBuffer* frame, const SelectSettings& now) {
    const auto results = finder_.results_of_one_camera(frame);
    GstResidualResult* result = result_with(results, now.measure_name());
    double value = 0;
    if (result == nullptr || !gst_residual_result_get_measure(result, now.measure_name(),
                                                              GST_RESIDUAL_ALL_TILES, &value)) {
      return std::nullopt;
    }
    GST_DEBUG_OBJECT(element(), "%" GST_TIME_FORMAT " has %s %g",
                     GST_TIME_ARGS(GST_BUFFER_PTS(frame)), now.measure_name(), value);
    return value >= now.min ? std::optional(value) : std::nullopt;
  }

  /// Without a gap in place of what was dropped, a sink or a muxer would wait for it.
  GstFlowReturn release() noexcept {
    Selector::Verdict verdict = selector_.take();
    if (verdict.best) {
      has_sent_ = true;
      return gst_pad_push(source_, verdict.best.release());
    }
    if (!GST_CLOCK_TIME_IS_VALID(verdict.start)) return GST_FLOW_OK;
    return push_gap(verdict.start, verdict.end > verdict.start ? verdict.end - verdict.start
                                                               : GST_CLOCK_TIME_NONE);
  }

  GstFlowReturn push_gap(GstClockTime start, GstClockTime length) noexcept {
    has_sent_ = true;
    gst_pad_push_event(source_, gst_event_new_gap(start, length));
    return gst_pad_is_linked(source_) ? GST_FLOW_OK : GST_FLOW_NOT_LINKED;
  }

  gboolean sink_event(GstEvent* event) noexcept {
    finder_.saw(event);
    switch (GST_EVENT_TYPE(event)) {
      case GST_EVENT_FLUSH_STOP:
        selector_.take();
        has_sent_ = false;
        break;
      case GST_EVENT_CAPS:
        release();
        note_frame_rate(event);
        break;
      case GST_EVENT_GAP: {
        GstClockTime time = 0;
        gst_event_parse_gap(event, &time, nullptr);
        // DeepStream's demuxer gives each camera's gaps to all of them.
        if (finder_.was_batched() || !selector_.is_over_at(time, interval_)) {
          gst_event_unref(event);
          return TRUE;
        }
        release();
        break;
      }
      case GST_EVENT_EOS:
      case GST_EVENT_STREAM_START:
      case GST_EVENT_SEGMENT:
      case GST_EVENT_SEGMENT_DONE:
        release();
        break;
      default:
        break;
    }
    return gst_pad_event_default(sink_, GST_OBJECT(element()), event);
  }

  void note_frame_rate(GstEvent* event) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    int frames = 0;
    int seconds = 1;
    gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &frames, &seconds);
    frame_time_ = frames > 0 ? gst_util_uint64_scale_int(GST_SECOND, seconds, frames) : 0;
  }

  gboolean query(GstPad* pad, GstQuery* query) noexcept {
    // Upstream wants its buffers back.
    if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN && gst_pad_is_active(pad)) release();
    if (!gst_pad_query_default(pad, GST_OBJECT(element()), query)) return FALSE;
    if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) declare_held_buffers(query, 1);
    if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) add_latency(query);
    return TRUE;
  }

  /// An interval's first frame may wait for the next interval's.
  void add_latency(GstQuery* query) {
    interval_ = settings()->interval_time();
    const GstClockTime wait = interval_ > 0 ? interval_ + frame_time_ : 0;
    gboolean live = FALSE;
    GstClockTime least = 0;
    GstClockTime most = 0;
    gst_query_parse_latency(query, &live, &least, &most);
    gst_query_set_latency(query, live, least + wait,
                          GST_CLOCK_TIME_IS_VALID(most) ? most + wait : most);
  }

  GstPad* const sink_;
  GstPad* const source_;
  std::atomic<GstClockTime> interval_ = 0;  ///< The one that the pipeline's latency allows for.
  std::atomic<GstClockTime> frame_time_ = 0;

  // For the streaming thread.
  Selector selector_;
  bool has_sent_ = false;  ///< A frame or a gap, since the start or the last flush.
  ResultFinder finder_{element()};
};

void init_class(GstElementClass* klass) {
  GST_DEBUG_CATEGORY_INIT(residualselect_debug, "residualselect", 0, "Residual frame selection");
  set_metadata(klass, "Residual frame selector", "Filter/Video",
               "Drops blurred frames, or keeps the best of each interval");
  install_properties(klass, properties());
  // Only frames that stand alone: H.264 cannot be decoded with some left out.
  const Ref<GstCaps> caps(
      gst_caps_from_string("video/x-raw(ANY); video/x-bayer(ANY); image/jpeg; image/png"));
  add_pad_template(klass, GST_PAD_SINK, caps.get());
  add_pad_template(klass, GST_PAD_SRC, caps.get());
}

constexpr ElementType kType = {"GstResidualSelect", gst_element_get_type, init_class,
                               create<SelectElement>};

}  // namespace
}  // namespace residual::gst

GST_ELEMENT_REGISTER_DEFINE(residualselect, "residualselect", GST_RANK_NONE,
                            register_type(residual::gst::kType))
