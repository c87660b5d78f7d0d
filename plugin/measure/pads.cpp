// What `residual` does with the buffers, events and queries that reach it.

#include <utility>

#include "common/failure.hpp"
#include "measure/element.hpp"
#include "memory/negotiation.hpp"

namespace residual::gst {
namespace {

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
  analyser.drain();
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    state.check_changes_with(suiting(*parse_caps(caps).pixels));
    analyser.set_caps(caps, state.settings());
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) {
    analyser.release_buffers();
    analyser.take_flow();
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
    // Downstream's GST_FLOW_EOS for the last segment must not end this one.
    analyser.take_flow();
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_EOS) {
    analyser.release_buffers();
    // No later frame can carry this upstream, where it would have been reported.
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
    return answer_at_once(pad, parent, query, state.settings()->backend != Backend::Cpu);
  }
  if (!takes_queries(pad)) return FALSE;
  bool answered = false;
  guarded(GST_ELEMENT(parent), [&] {
    // Upstream sends these before it replaces its pool.
    state.analyser.value().release_buffers();
    answered = gst_pad_peer_query(state.source, query);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return;
    state.up_to_date_analyser().propose_allocation(query);
    answered = true;
  });
  return answered;
}

}  // namespace

GstPad* add_measure_pads(GstElement* element) {
  GstPad* sink = add_pad(element, "sink");
  gst_pad_set_chain_function(sink, chain);
  gst_pad_set_event_full_function(sink, sink_event);
  gst_pad_set_query_function(sink, sink_query);
  explain_refused_caps(sink);
  GstPad* source = add_pad(element, "src");
  GST_PAD_SET_PROXY_CAPS(sink);
  GST_PAD_SET_PROXY_CAPS(source);
  return source;
}

}  // namespace residual::gst
