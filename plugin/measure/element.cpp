// `residual`: its GObject class, and what it does with the buffers, events and queries that reach
// it. It is not a GstBaseTransform, which lets a frame out only while another comes in.

#include "common/element.hpp"

#include <optional>
#include <utility>

#include "common/failure.hpp"
#include "elements.hpp"
#include "measure/analyser.hpp"
#include "memory/negotiation.hpp"

GST_DEBUG_CATEGORY(residual_debug);

namespace residual::gst {
namespace {

/// `stats` follows these.
const Properties<Settings>& properties() {
  static const Properties<Settings> all = make_properties();
  return all;
}

struct MeasureElement : ElementWith<Settings> {
  explicit MeasureElement(GstElement* element);

  void get_property(guint id, GValue* value) const override {
    if (id <= properties().size()) return ElementWith::get_property(id, value);
    g_value_take_boxed(value, stats.to_structure());
  }

  void start() override {
    stats.reset();
    analyser.emplace(element(), source, stats, settings());
  }

  void stop() noexcept override {
    analyser.reset();
    check_changes_with(nullptr);
  }

  /// For the streaming thread.
  Analyser& up_to_date_analyser() {
    analyser.value().use(settings());
    return analyser.value();
  }

  GstPad* const sink;
  GstPad* const source;
  Stats stats;
  std::optional<Analyser> analyser;  ///< There whenever the pads are active.
};

GstFlowReturn chain(GstPad* /*pad*/, GstObject* element, GstBuffer* buffer) {
  Ref<GstBuffer> owned(buffer);
  GstFlowReturn flow = GST_FLOW_ERROR;
  guarded(GST_ELEMENT(element), [&] {
    flow = state_of<MeasureElement>(element).up_to_date_analyser().process(std::move(owned));
  });
  return flow;
}

bool is_flushing(GstPad* pad) {
  GST_OBJECT_LOCK(pad);
  const bool flushing = GST_PAD_IS_FLUSHING(pad);
  GST_OBJECT_UNLOCK(pad);
  return flushing;
}

/// Runs before a serialised event is passed on.
void handle_in_order(GstElement* element, GstEvent* event) {
  auto& state = state_of<MeasureElement>(element);
  Analyser& analyser = state.analyser.value();
  analyser.drain(GST_EVENT_TYPE_NAME(event));
  analyser.follow_sources(event);
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    state.check_changes_with([format = parse_caps(caps)](const Settings& changed) {
      changed.check_features(changed.sampling_for(*format.pixels), format.width, format.height);
    });
    analyser.set_caps(caps, state.settings());
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) {
    analyser.forget_buffers();
    analyser.forget_previous_frames();
    analyser.take_flow();
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
    analyser.forget_previous_frames();
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
    // Downstream's GST_FLOW_EOS for the last segment must not end this one.
    analyser.take_flow();
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_EOS) {
    analyser.forget_buffers();
    // Upstream learns of a bad flow from its next push, and there will be none. So report it here.
    const GstFlowReturn flow = analyser.take_flow();
    // Whoever returns GST_FLOW_ERROR has posted its own message.
    const bool stops_the_stream = flow == GST_FLOW_NOT_LINKED || flow < GST_FLOW_EOS;
    if (stops_the_stream && flow != GST_FLOW_ERROR) GST_ELEMENT_FLOW_ERROR(element, flow);
  }
}

GstFlowReturn sink_event(GstPad* pad, GstObject* parent, GstEvent* event) {
  Ref<GstEvent> owned(event);
  const GstFlowReturn refused =
      GST_EVENT_TYPE(event) == GST_EVENT_CAPS ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
  if (GST_EVENT_IS_SERIALIZED(event) &&
      !guarded_event(pad, event, [&] { handle_in_order(GST_ELEMENT(parent), event); })) {
    return refused;
  }
  if (gst_pad_event_default(pad, parent, owned.release())) return GST_FLOW_OK;
  // A flush or a stop may have begun while the event waited for the frames before it.
  return is_flushing(state_of<MeasureElement>(parent).source) ? GST_FLOW_FLUSHING : refused;
}

gboolean sink_query(GstPad* pad, GstObject* parent, GstQuery* query) {
  auto& state = state_of<MeasureElement>(parent);
  if (!GST_QUERY_IS_SERIALIZED(query)) {
    return answer_sink_query(pad, query, residual_debug,
                             state.settings()->backend != BackendChoice::Cpu);
  }
  if (!takes_queries(pad)) return FALSE;
  bool answered = false;
  guarded(GST_ELEMENT(parent), [&] {
    // Upstream sends these before it replaces its pool.
    state.analyser.value().drain(GST_QUERY_TYPE_NAME(query));
    state.analyser->forget_buffers();
    answered = gst_pad_peer_query(state.source, query);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return;
    state.up_to_date_analyser().propose_allocation(query);
    answered = true;
  });
  return answered;
}

MeasureElement::MeasureElement(GstElement* element)
    : ElementWith(element, properties()),
      sink(add_pad(element, "sink")),
      source(add_pad(element, "src")) {
  gst_pad_set_chain_function(sink, chain);
  gst_pad_set_event_full_function(sink, sink_event);
  gst_pad_set_query_function(sink, sink_query);
  explain_refused_caps(sink);
  GST_PAD_SET_PROXY_CAPS(sink);
  GST_PAD_SET_PROXY_CAPS(source);
}

void init_class(GstElementClass* klass) {
  GST_DEBUG_CATEGORY_INIT(residual_debug, "residual", 0, "Residual filter sums");
  set_metadata(klass, "Residual filter sums", "Filter/Analyzer/Video",
               "Attaches exact filter sums, with brightness, sharpness and noise, to each frame as "
               "GstResidualMeta, and passes the pixels on untouched");
  install_properties(klass, properties());
  g_object_class_install_property(
      G_OBJECT_CLASS(klass), properties().size() + 1,
      g_param_spec_boxed("stats", "stats",
                         "Frames, bytes copied, the back end and route with their reason, and "
                         "latency percentiles in nanoseconds",
                         GST_TYPE_STRUCTURE, G_PARAM_READABLE));
  const Ref<GstCaps> caps = importable_caps();
  add_pad_template(klass, GST_PAD_SINK, caps.get());
  add_pad_template(klass, GST_PAD_SRC, caps.get());
}

constexpr ElementType kType = {"GstResidual", gst_element_get_type, init_class,
                               create<MeasureElement>};

}  // namespace
}  // namespace residual::gst

GST_ELEMENT_REGISTER_DEFINE(residual, "residual", GST_RANK_NONE,
                            register_type(residual::gst::kType))
