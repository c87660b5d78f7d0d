#include "stress/pipeline.hpp"

#include <utility>

namespace residual::test {
namespace {

constexpr int kFrameRate = 30;

/// Longer than any run, on a machine however busy, goes without a frame.
constexpr std::chrono::seconds kPatience(60);

int shape_on(GstPad* pad) {
  const Ref<GstCaps> caps(gst_pad_get_current_caps(pad));
  int width = 0;
  if (caps) gst_structure_get_int(gst_caps_get_structure(caps.get(), 0), "width", &width);
  for (int shape = 0; shape < kShapes; ++shape) {
    if (picture_at(picture_key(shape, 0)).width == width) return shape;
  }
  return -1;
}

GstPadProbeReturn paint_frame(GstPad* pad, GstPadProbeInfo* info, gpointer /*data*/) {
  const int shape = shape_on(pad);
  if (shape < 0) return GST_PAD_PROBE_DROP;  // The source is stopping.
  GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
  GST_BUFFER_OFFSET(buffer) = picture_key(shape, GST_BUFFER_OFFSET(buffer));
  paint(buffer, picture_at(GST_BUFFER_OFFSET(buffer)));
  return GST_PAD_PROBE_OK;
}

GstPadProbeReturn limit_pool(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer keep) {
  GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
  if (gst_query_get_n_allocation_pools(query) == 0) return GST_PAD_PROBE_OK;
  GstBufferPool* pool = nullptr;
  guint size = 0;
  gst_query_parse_nth_allocation_pool(query, 0, &pool, &size, nullptr, nullptr);
  const Ref<GstBufferPool> offered(pool);
  gst_query_set_nth_allocation_pool(query, 0, keep != nullptr ? pool : nullptr, size, 2, 2);
  return GST_PAD_PROBE_OK;
}

void probe_source(const Pipeline& pipeline, int type, GstPadProbeCallback probe, gpointer data) {
  const Ref<GstPad> pad(gst_element_get_static_pad(pipeline.element("source").get(), "src"));
  gst_pad_add_probe(pad.get(), GstPadProbeType(type), probe, data, nullptr);
}

}  // namespace

Pipeline::Pipeline(const std::string& elements, int frames) {
  start_gstreamer();
  const std::string text =
      "videotestsrc name=source pattern=black num-buffers=" + std::to_string(frames) +
      " ! capsfilter name=shape caps-change-mode=delayed ! " + elements;
  g_autoptr(GError) error = nullptr;
  GstElement* parsed = gst_parse_launch_full(text.c_str(), {}, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (parsed == nullptr) throw Error(error->message);
  pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(parsed)));
  reshape(0);
  probe_source(*this, GST_PAD_PROBE_TYPE_BUFFER, paint_frame, nullptr);
  audit_.watch_sinks(get());
  const auto handler = [](GstBus*, GstMessage* message, gpointer self) {
    static_cast<Pipeline*>(self)->hear(Ref<GstMessage>(message).get());
    return GST_BUS_DROP;
  };
  gst_bus_set_sync_handler(Ref<GstBus>(gst_element_get_bus(get())).get(), handler, this, nullptr);
}

Pipeline::~Pipeline() {
  gst_element_set_state(get(), GST_STATE_NULL);
}

Ref<GstElement> Pipeline::element(const char* name) const {
  return Ref<GstElement>(gst_bin_get_by_name(GST_BIN(get()), name));
}

void Pipeline::reshape(int shape) const {
  const Ref<GstCaps> caps(
      gst_caps_from_string(caps_for(picture_at(picture_key(shape, 0))).c_str()));
  gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION, kFrameRate, 1, nullptr);
  g_object_set(element("shape").get(), "caps", caps.get(), nullptr);
}

void Pipeline::use_two_buffers(bool offered) const {
  probe_source(*this, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PULL, limit_pool,
               GINT_TO_POINTER(offered));
}

News Pipeline::run() {
  gst_element_set_state(get(), GST_STATE_PLAYING);
  std::unique_lock lock(mutex_);
  guint64 seen = audit_.buffers();
  while (!heard_.wait_for(lock, kPatience, [&] { return news_.ended || !news_.errors.empty(); })) {
    if (std::exchange(seen, audit_.buffers()) == audit_.buffers())
      throw Error("the pipeline hangs");
  }
  lock.unlock();
  gst_element_set_state(get(), GST_STATE_NULL);
  return take_news();
}

News Pipeline::take_news() {
  const std::lock_guard lock(mutex_);
  return std::exchange(news_, {});
}

void Pipeline::hear(GstMessage* message) {
  const GstMessageType type = GST_MESSAGE_TYPE(message);
  g_autoptr(GError) report = nullptr;
  if (type == GST_MESSAGE_ERROR) gst_message_parse_error(message, &report, nullptr);
  if (type == GST_MESSAGE_WARNING) gst_message_parse_warning(message, &report, nullptr);
  if (type == GST_MESSAGE_INFO) gst_message_parse_info(message, &report, nullptr);
  if (report == nullptr && type != GST_MESSAGE_EOS) return;
  const std::lock_guard lock(mutex_);
  news_.ended |= type == GST_MESSAGE_EOS;
  if (report != nullptr) {
    (type == GST_MESSAGE_ERROR     ? news_.errors
     : type == GST_MESSAGE_WARNING ? news_.warnings
                                   : news_.infos)
        .push_back(std::string(GST_MESSAGE_SRC_NAME(message)) + ": " + report->message);
  }
  heard_.notify_all();
}

std::string overlay_element() {
  start_gstreamer();
  const Ref<GstElementFactory> factory(gst_element_factory_find("residualoverlay"));
  return factory ? "residualoverlay" : "identity";
}

}  // namespace residual::test
