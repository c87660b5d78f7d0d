#include "camera/frame_copier.hpp"

#include <gst/video/video.h>

#include <utility>

#include "camera/nvidia.hpp"

namespace residual::runner {
namespace {

GstBuffer* allocate_frame(gsize bytes) {
  void* memory = g_try_malloc(bytes);
  if (memory == nullptr) throw std::runtime_error("there is not enough memory to copy a frame");
  return gst_buffer_new_wrapped(memory, bytes);
}

/// Mapping also downloads a frame that is in CUDA memory.
Sample copy_video(GstBuffer* frame, GstCaps* caps) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, caps)) throw std::runtime_error("the caps are not video");
  g_autoptr(GstBuffer) copy = allocate_frame(info.size);
  GstVideoFrame from;
  GstVideoFrame to;
  if (!gst_video_frame_map(&from, &info, frame, GST_MAP_READ)) {
    throw std::runtime_error("the frame's memory cannot be read");
  }
  from.info.width = info.width;  // A decoder's GstVideoMeta may include its padding.
  from.info.height = info.height;
  if (gst_video_frame_map(&to, &info, copy, GST_MAP_WRITE)) {
    gst_video_frame_copy(&to, &from);
    gst_video_frame_unmap(&to);
  }
  gst_video_frame_unmap(&from);
  return Sample(gst_sample_new(copy, caps, nullptr, nullptr));
}

/// The copy has whole rows, so that its size gives its stride.
Sample copy_bayer(GstBuffer* frame, GstCaps* caps) {
  int height = 1;
  gst_structure_get_int(gst_caps_get_structure(caps, 0), "height", &height);
  const GstVideoMeta* layout = gst_buffer_get_video_meta(frame);
  const gsize bytes =
      layout != nullptr ? gsize(layout->stride[0]) * height : gst_buffer_get_size(frame);
  g_autoptr(GstBuffer) copy = allocate_frame(bytes);
  GstMapInfo map;
  if (gst_buffer_map(copy, &map, GST_MAP_WRITE)) {
    gst_buffer_extract(frame, layout != nullptr ? layout->offset[0] : 0, map.data, bytes);
    gst_buffer_unmap(copy, &map);
  }
  return Sample(gst_sample_new(copy, caps, nullptr, nullptr));
}

}  // namespace

/// NVIDIA's converter between two pads of our own. It works within the call, on the caller's
/// thread.
class FrameCopier::NvmmDownload {
 public:
  NvmmDownload() {
    const char* name = nvmm_converter();
    if (name == nullptr) throw std::runtime_error("NVMM needs nvvidconv or nvvideoconvert");
    converter_ = make_element(name);
    // Both converters make RGBA of any depth and layout.
    g_autoptr(GstCaps) rgba = gst_caps_from_string("video/x-raw,format=RGBA");
    const Ref<GstPadTemplate> only_rgba(GST_PAD_TEMPLATE(
        gst_object_ref_sink(gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, rgba))));
    outlet_.reset(GST_PAD(gst_object_ref_sink(gst_pad_new_from_template(only_rgba.get(), "sink"))));
    gst_pad_set_chain_function_full(outlet_.get(), receive, &received_, nullptr);
    gst_pad_set_event_function(outlet_.get(), [](GstPad*, GstObject*, GstEvent* event) {
      gst_event_unref(event);
      return gboolean{TRUE};
    });
    gst_pad_link(pad_of(converter_.get(), "src").get(), outlet_.get());
    gst_pad_set_active(outlet_.get(), TRUE);
    gst_element_set_state(converter_.get(), GST_STATE_PLAYING);
    inlet_ = pad_of(converter_.get(), "sink");
    gst_pad_send_event(inlet_.get(), gst_event_new_stream_start("pictures"));
  }

  ~NvmmDownload() { gst_element_set_state(converter_.get(), GST_STATE_NULL); }

  Sample copy(GstBuffer* frame, GstCaps* caps) {
    g_autoptr(GstCaps) before = gst_pad_get_current_caps(inlet_.get());
    if (before == nullptr || !gst_caps_is_equal(before, caps)) {
      GstSegment segment;
      gst_segment_init(&segment, GST_FORMAT_TIME);
      gst_pad_send_event(inlet_.get(), gst_event_new_caps(caps));
      gst_pad_send_event(inlet_.get(), gst_event_new_segment(&segment));
    }
    const GstFlowReturn flow = gst_pad_chain(inlet_.get(), gst_buffer_ref(frame));
    // Its metas may keep the camera's buffer, so it too is copied and let go.
    g_autoptr(GstBuffer) converted = std::exchange(received_, nullptr);
    if (converted == nullptr) {
      throw std::runtime_error(std::string("NVIDIA's converter gave no frame: ") +
                               gst_flow_get_name(flow));
    }
    g_autoptr(GstCaps) converted_caps = gst_pad_get_current_caps(outlet_.get());
    return copy_video(converted, converted_caps);
  }

 private:
  static GstFlowReturn receive(GstPad* pad, GstObject*, GstBuffer* buffer) noexcept {
    gst_mini_object_take(static_cast<GstMiniObject**>(pad->chaindata), GST_MINI_OBJECT(buffer));
    return GST_FLOW_OK;
  }

  Ref<GstElement> converter_;
  Ref<GstPad> inlet_;
  Ref<GstPad> outlet_;
  GstBuffer* received_ = nullptr;
};

FrameCopier::FrameCopier() = default;
FrameCopier::~FrameCopier() = default;

Sample FrameCopier::copy(GstBuffer* frame, GstPad* pad) {
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
  if (has_feature(caps, "memory:NVMM")) {
    if (!download_) download_ = std::make_unique<NvmmDownload>();
    return download_->copy(frame, caps);
  }
  const bool is_bayer = gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-bayer");
  return is_bayer ? copy_bayer(frame, caps) : copy_video(frame, caps);
}

}  // namespace residual::runner
