// What `residualimage` does with the buffers, events and queries that reach it.

#include "common/failure.hpp"
#include "image/element.hpp"
#include "memory/negotiation.hpp"

namespace residual::gst {
namespace {

/// Caps can only be sent with the first frame, and these events must wait for them.
bool follows_caps(GstEvent* event) {
  return GST_EVENT_IS_STICKY(event) && GST_EVENT_TYPE(event) > GST_EVENT_CAPS &&
         GST_EVENT_TYPE(event) != GST_EVENT_EOS;
}

void send_waiting_events(ImageElement& state) {
  const auto send = [](GstPad*, GstEvent** event, gpointer source) -> gboolean {
    if (follows_caps(*event)) gst_pad_push_event(GST_PAD(source), gst_event_ref(*event));
    return TRUE;
  };
  gst_pad_sticky_events_foreach(state.sink, send, state.source);
}

Ref<GstCaps> possible_caps(const ImageElement& state, const ResidualMatrix& matrix) {
  Ref<GstCaps> caps(gst_caps_make_writable(gst_pad_get_pad_template_caps(state.source)));
  gst_caps_set_simple(caps.get(), "width", G_TYPE_INT, matrix.width, "height", G_TYPE_INT,
                      matrix.height, nullptr);
  const Ref<GstCaps> input(gst_pad_get_current_caps(state.sink));
  for (const char* field : {"framerate", "pixel-aspect-ratio"}) {
    const GValue* value = gst_structure_get_value(gst_caps_get_structure(input.get(), 0), field);
    if (value != nullptr) gst_caps_set_value(caps.get(), field, value);
  }
  return caps;
}

void negotiate(ImageElement& state, const ResidualMatrix& matrix) {
  const Ref<GstCaps> possible = possible_caps(state, matrix);
  const Ref<GstCaps> wanted(gst_pad_peer_query_caps(state.source, possible.get()));
  Ref<GstCaps> caps(
      gst_caps_intersect_full(possible.get(), wanted.get(), GST_CAPS_INTERSECT_FIRST));
  if (gst_caps_is_empty(caps.get())) {
    throw Failure(GST_RESIDUAL_ERROR_FORMAT,
                  std::string("the next element does not take the residual, which is ") +
                      Ref<gchar>(gst_caps_to_string(possible.get())).get() +
                      "; insert 'videoconvert ! videoscale' after residualimage");
  }
  // A converter offers both formats, and then the one that gain and offset apply to is meant.
  const Ref<GstCaps> gray8(gst_caps_from_string("video/x-raw, format=GRAY8"));
  if (gst_caps_can_intersect(caps.get(), gray8.get())) {
    caps.reset(gst_caps_intersect(caps.get(), gray8.get()));
  }
  caps.reset(gst_caps_fixate(caps.release()));

  const bool first = !gst_pad_has_current_caps(state.source);
  gst_video_info_from_caps(&state.output.emplace(), caps.get());
  if (!gst_pad_push_event(state.source, gst_event_new_caps(caps.get()))) {
    gst_pad_mark_reconfigure(state.source);  // A flushing pad forgets the event.
  }
  if (first) send_waiting_events(state);
}

Ref<GstBuffer> render(ImageElement& state, GstBuffer* input) {
  const std::shared_ptr<const ImageSettings> settings = state.settings();
  state.intake.value().use(settings);
  ResidualMatrix& matrix = state.matrix;
  filter_frame(*state.intake, input, matrix);
  if (gst_pad_check_reconfigure(state.source) || !state.output ||
      state.output->width != matrix.width || state.output->height != matrix.height) {
    negotiate(state, matrix);
  }
  Ref<GstBuffer> picture = to_picture(matrix, state.output.value(), *settings);
  gst_buffer_copy_into(picture.get(), input,
                       GstBufferCopyFlags(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS), 0,
                       -1);
  gpointer position = nullptr;
  while (GstResidualMeta* meta = gst_buffer_iterate_residual_meta(input, &position)) {
    gst_buffer_add_residual_meta(picture.get(), gst_residual_meta_get_result(meta));
  }
  return picture;
}

GstFlowReturn chain(GstPad* /*pad*/, GstObject* element, GstBuffer* buffer) {
  auto& state = state_of<ImageElement>(element);
  Ref<GstBuffer> picture;
  guarded(GST_ELEMENT(element), [&] { picture = render(state, Ref<GstBuffer>(buffer).get()); });
  return picture ? gst_pad_push(state.source, picture.release()) : GST_FLOW_ERROR;
}

void take_caps(ImageElement& state, GstEvent* event) {
  GstCaps* caps = nullptr;
  gst_event_parse_caps(event, &caps);
  state.output.reset();
  state.check_changes_with(suiting(*parse_caps(caps).pixels));
  state.intake.value().set_caps(caps, state.settings());
}

gboolean sink_event(GstPad* pad, GstObject* element, GstEvent* event) {
  Ref<GstEvent> owned(event);
  auto& state = state_of<ImageElement>(element);
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_CAPS) return guarded_event(pad, event, [&] { take_caps(state, event); });
  if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_EOS) {
    guarded(GST_ELEMENT(element), [&] { state.intake.value().forget_buffers(); });
  }
  if (!gst_pad_has_current_caps(state.source)) {
    if (follows_caps(event) || type == GST_EVENT_GAP) return TRUE;  // A gap needs caps too.
    if (type == GST_EVENT_EOS) send_waiting_events(state);
  }
  return gst_pad_event_default(pad, element, owned.release());
}

gboolean sink_query(GstPad* pad, GstObject* element, GstQuery* query) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) {
    const Backend backend = state_of<ImageElement>(element).settings()->backend;
    return answer_at_once(pad, element, query, backend != Backend::Cpu);
  }
  if (!takes_queries(pad)) return FALSE;
  return guarded(GST_ELEMENT(element), [&] {
    Intake& intake = state_of<ImageElement>(element).intake.value();
    intake.forget_buffers();
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    intake.propose_allocation(query, 0);
  });
}

}  // namespace

void set_image_pad_functions(GstPad* sink) {
  gst_pad_set_chain_function(sink, chain);
  gst_pad_set_event_function(sink, sink_event);
  gst_pad_set_query_function(sink, sink_query);
  explain_refused_caps(sink);
}

}  // namespace residual::gst
