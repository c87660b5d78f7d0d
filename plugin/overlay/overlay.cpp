#include "overlay/overlay.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "common/buffers.hpp"
#include "common/failure.hpp"
#include "health/picture.hpp"
#include "health/view.hpp"
#include "overlay/blend.hpp"

#define GST_CAT_DEFAULT residualoverlay_debug

namespace residual::gst {
namespace {

struct Download {
  const char* feature;
  const char* elements;
};

constexpr Download kDownloads[] = {{"memory:NVMM", "nvvidconv ! video/x-raw"},
                                   {"memory:CUDAMemory", "cudadownload ! video/x-raw"},
                                   {"memory:GLMemory", "gldownload ! video/x-raw"}};

std::string cannot_draw_on(const std::string& what, const std::string& elements) {
  return "residualoverlay cannot draw on " + what + "; insert '" + elements + "' before it";
}

std::string why_cannot_draw(const GstCapsFeatures* features, const GstVideoInfo& info) {
  for (const auto& [feature, elements] : kDownloads) {
    if (gst_caps_features_contains(features, feature)) return cannot_draw_on(feature, elements);
  }
  if (!gst_caps_features_contains(features, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY)) {
    return cannot_draw_on(Ref<gchar>(gst_caps_features_to_string(features)).get(),
                          "videoconvert ! video/x-raw");
  }
  if (GST_VIDEO_INFO_COMP_DEPTH(&info, 0) > 8) {
    return cannot_draw_on(GST_VIDEO_INFO_NAME(&info), "videoconvert ! video/x-raw,format=I420");
  }
  return "";
}

bool peer_draws_compositions(GstPad* source) {
  const Ref<GstCaps> caps(gst_pad_get_current_caps(source));
  const Ref<GstQuery> query(gst_query_new_allocation(caps.get(), FALSE));
  return gst_pad_peer_query(source, query.get()) &&
         gst_query_find_allocation_meta(query.get(), GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE,
                                        nullptr);
}

GstVideoOverlayComposition* compose(int width, int height, GstResidualResult* result,
                                    const OverlayStyle& style, const OverlayPeaks& peaks) {
  const Ref<GstBuffer> pixels(gst_buffer_new_allocate(nullptr, gsize{4} * width * height, nullptr));
  gst_buffer_add_video_meta(pixels.get(), GST_VIDEO_FRAME_FLAG_NONE,
                            GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width, height);
  {
    const Mapping mapping(pixels.get(), 0, 1, GST_MAP_READWRITE);
    std::memset(mapping.data(), 0, mapping.size());
    draw_overlay(mapping.data(), width, height, result, style, peaks);
  }
  GstVideoOverlayRectangle* rectangle = gst_video_overlay_rectangle_new_raw(
      pixels.get(), 0, 0, width, height, GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA);
  GstVideoOverlayComposition* composition = gst_video_overlay_composition_new(rectangle);
  gst_video_overlay_rectangle_unref(rectangle);
  return composition;
}

}  // namespace

void Overlay::set_caps(GstCaps* caps) {
  composition_.reset();
  peer_draws_ = false;
  const std::string type = gst_structure_get_name(gst_caps_get_structure(caps, 0));
  if (type != "video/x-raw" || !gst_video_info_from_caps(&info_, caps)) {
    throw Failure(GST_RESIDUAL_ERROR_FORMAT,
                  cannot_draw_on(type, type == "video/x-bayer" ? "bayer2rgb" : "decodebin"));
  }
  cannot_draw_ = why_cannot_draw(gst_caps_get_features(caps, 0), info_);
  GST_INFO("%s", cannot_draw_.empty() ? "drawing into the frames' pixels"
                                      : "the next element must draw the overlay from a meta");
}

void Overlay::update(GstResidualResult* result, const OverlayStyle& style) {
  if (std::string view = health::describe_view(*gst_residual_result_get_info(result));
      view != view_) {
    GST_DEBUG("the peaks start anew, as the view is now %s", view.c_str());
    view_ = std::move(view);
    forget_peaks();
  }
  if (style.measure != style_.measure) peaks_.heat = 0;
  style_ = style;
  raise_peaks(result);
  composition_.reset(
      compose(info_.width, GST_VIDEO_INFO_FIELD_HEIGHT(&info_), result, style_, peaks_));
}

void Overlay::raise_peaks(GstResidualResult* result) {
  double value = 0;
  if (gst_residual_result_get_measure(result, "sharpness", GST_RESIDUAL_ALL_TILES, &value)) {
    peaks_.sharpness = std::max(peaks_.sharpness, value);
  }
  const GstResidualInfo& info = *gst_residual_result_get_info(result);
  std::vector<double> values;
  for (int tile = 0; tile < info.grid_columns * info.grid_rows; ++tile) {
    if (gst_residual_result_get_measure(result, style_.measure.c_str(), tile, &value)) {
      values.push_back(value);
    }
  }
  // Not the very highest tile, or one glint would turn the whole map cold.
  if (!values.empty()) peaks_.heat = std::max(peaks_.heat, health::quantile(values, 0.95));
}

void Overlay::apply(GstBuffer* buffer, GstPad* source) {
  if (!composition_) return;
  if (cannot_draw_.empty()) return draw_into(buffer);
  peer_draws_ = peer_draws_ || peer_draws_compositions(source);
  if (peer_draws_) {
    gst_buffer_add_video_overlay_composition_meta(buffer, composition_.get());
  } else if (Ref<GstPad> peer(gst_pad_get_peer(source));
             !peer || !GST_PAD_IS_FLUSHING(peer.get())) {
    throw Failure(GST_RESIDUAL_ERROR_FORMAT, cannot_draw_);
  }
}

void Overlay::draw_into(GstBuffer* buffer) const {
  GstVideoFrame frame;
  if (!gst_video_frame_map(&frame, &info_, buffer, GST_MAP_READWRITE)) {
    throw Failure(GST_RESIDUAL_ERROR_FRAME,
                  cannot_draw_on("a frame that is short or cannot be mapped for writing",
                                 "videoconvert ! video/x-raw,format=BGRx"));
  }
  const std::unique_ptr<GstVideoFrame, void (*)(GstVideoFrame*)> unmap(&frame,
                                                                       gst_video_frame_unmap);
  // A GstVideoMeta may describe more than the caps do.
  frame.info.width = info_.width;
  frame.info.height = info_.height;
  blend(composition_.get(), frame);
}

}  // namespace residual::gst
