#include "camera/converter.hpp"

#include <gst/video/video.h>

#include "camera/luma.hpp"
#include "camera/nvidia.hpp"
#include "camera/stills/canvas.hpp"
#include "common/elements.hpp"

namespace residual::runner {
namespace {

using Chain = std::vector<Ref<GstElement>>;

const char* format_name(const GstCaps* caps) {
  return gst_structure_get_string(gst_caps_get_structure(caps, 0), "format");
}

GstCaps* system_caps(const char* format) {
  return gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, format, nullptr);
}

Ref<GstElement> format_filter(const char* format) {
  Ref<GstElement> filter = make_element("capsfilter");
  g_autoptr(GstCaps) caps = system_caps(format);
  g_object_set(filter.get(), "caps", caps, nullptr);
  return filter;
}

/// The format that `residual` reads in which each pixel has the same luma, at the same depth.
GstVideoFormat exact_format(const GstVideoFormatInfo* format) {
  const int depth = static_cast<int>(format->depth[0]);
  if (format->unpack_format == GST_VIDEO_FORMAT_ARGB) return GST_VIDEO_FORMAT_RGBA;
  if (depth <= 8) return GST_VIDEO_FORMAT_Y444;
  return format_for({false, 1, depth});
}

/// Returns the format that comes out.
const char* add_download(Chain& chain, const GstCaps* caps) {
  const char* name = nvmm_converter();
  if (name == nullptr) {
    throw std::runtime_error("frames in NVMM need a GPU, or nvvidconv or nvvideoconvert");
  }
  chain.push_back(make_element(name));
  chain.push_back(format_filter(format_name(caps)));
  return format_name(caps);
}

/// Returns the format that comes out.
const char* add_repacking(Chain& chain, const char* name) {
  const GstVideoFormatInfo* format = gst_video_format_get_info(gst_video_format_from_string(name));
  const char* target = gst_video_format_to_string(exact_format(format));
  if (format->unpack_format == GST_VIDEO_FORMAT_ARGB64) {
    chain.push_back(make_luma_converter());
    return target;
  }
  chain.push_back(make_element("videoconvert"));
  set_property(chain.back().get(), "dither", "none");
  set_property(chain.back().get(), "matrix-mode", "none");
  chain.push_back(format_filter(target));
  return target;
}

void link_through(GstPad* from, const Chain& chain, GstPad* to, GstElement* bin) {
  Ref<GstPad> next(GST_PAD(gst_object_ref(to)));
  // A refusal is left until caps come, when the element that refuses them can say why.
  for (auto element = chain.rbegin(); element != chain.rend(); ++element) {
    gst_bin_add(GST_BIN(bin), element->get());
    gst_pad_link_full(pad_of(element->get(), "src").get(), next.get(),
                      GST_PAD_LINK_CHECK_HIERARCHY);
    gst_element_sync_state_with_parent(element->get());
    next = pad_of(element->get(), "sink");
  }
  gst_pad_link_full(from, next.get(), GST_PAD_LINK_CHECK_HIERARCHY);
}

/// Where frames leave `residual`, or the `residualhealth` that follows it.
Ref<GstPad> end_of_measuring(GstElement* reader) {
  Ref<GstPad> source = pad_of(reader, "src");
  const Ref<GstPad> peer(gst_pad_get_peer(source.get()));
  GstElement* next = peer ? GST_PAD_PARENT(peer.get()) : nullptr;
  const Ref<GstElementFactory> health(gst_element_factory_find("residualhealth"));
  if (next == nullptr || gst_element_get_factory(next) != health.get()) return source;
  return pad_of(next, "src");
}

void convert_for_followers(GstElement* reader, GstCaps* measured) {
  const Ref<GstPad> end = end_of_measuring(reader);
  const Ref<GstPad> follower(gst_pad_get_peer(end.get()));
  g_autoptr(GstCaps) wanted = gst_pad_peer_query_caps(end.get(), nullptr);
  if (gst_caps_can_intersect(wanted, measured)) return;

  Chain chain;
  if (has_feature(measured, "memory:NVMM")) add_download(chain, measured);
  chain.push_back(make_element("videoconvert"));
  gst_pad_unlink(end.get(), follower.get());
  link_through(end.get(), chain, follower.get(), GST_ELEMENT_PARENT(reader));
}

}  // namespace

void link_frames(GstPad* frames, const GstCaps* caps, GstElement* reader) {
  if (has_feature(caps, GST_CAPS_FEATURE_FORMAT_INTERLACED)) {
    throw std::runtime_error(
        "the video is field-coded: each picture is half of an interlaced frame, and only whole "
        "frames are measured");
  }
  // Asking the pad instead would have it warn of each format that it refuses.
  const auto is_readable = [&](const GstCaps* offer) {
    return gst_element_factory_can_sink_any_caps(gst_element_get_factory(reader), offer);
  };
  Chain chain;
  g_autoptr(GstCaps) measured = gst_caps_copy(caps);
  const auto comes_out_as = [&](const char* format) {
    gst_caps_take(&measured, system_caps(format));
  };
  if (has_feature(caps, "memory:NVMM") && !(is_readable(caps) && reads_nvmm(reader))) {
    comes_out_as(add_download(chain, caps));
  }
  if (!is_readable(measured) && has_feature(measured, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY) &&
      gst_video_format_from_string(format_name(caps)) != GST_VIDEO_FORMAT_UNKNOWN) {
    comes_out_as(add_repacking(chain, format_name(caps)));
    // It changes no result, but costs time. Every grey BMP has a palette, so that needs no warning.
    if (g_strcmp0(format_name(caps), "RGB8P") != 0) {
      GST_ELEMENT_WARNING(reader, STREAM, FORMAT,
                          ("converting %s frames to %s, which keeps their luma", format_name(caps),
                           format_name(measured)),
                          (nullptr));
    }
  }
  convert_for_followers(reader, measured);
  link_through(frames, chain, pad_of(reader, "sink").get(), GST_ELEMENT_PARENT(reader));
}

}  // namespace residual::runner
