#include "memory/nvmm_format.hpp"

#include <algorithm>
#include <string>
#include <tuple>

#include "common/failure.hpp"

namespace residual::gst {
namespace {

struct SurfaceFormat {
  NvBufSurfaceColorFormat id;
  const char* name;  ///< GStreamer's.
  bool full_range = false;
};

/// Only the formats that the header of every supported JetPack has. For others, the caps are
/// trusted.
constexpr SurfaceFormat kSurfaceFormats[] = {
    {NVBUF_COLOR_FORMAT_GRAY8, "GRAY8"},
    {NVBUF_COLOR_FORMAT_YUV420, "I420"},
    {NVBUF_COLOR_FORMAT_YUV420_709, "I420"},
    {NVBUF_COLOR_FORMAT_YUV420_2020, "I420"},
    {NVBUF_COLOR_FORMAT_YUV420_ER, "I420", true},
    {NVBUF_COLOR_FORMAT_YUV420_709_ER, "I420", true},
    {NVBUF_COLOR_FORMAT_YVU420, "YV12"},
    {NVBUF_COLOR_FORMAT_YVU420_ER, "YV12", true},
    {NVBUF_COLOR_FORMAT_YUV422, "Y42B"},
    {NVBUF_COLOR_FORMAT_YUV444, "Y444"},
#ifndef RESIDUAL_NVMM_HAS_ONE_Y444
    {NVBUF_COLOR_FORMAT_YUV444_709, "Y444"},
    {NVBUF_COLOR_FORMAT_YUV444_ER, "Y444", true},
    {NVBUF_COLOR_FORMAT_YUV444_709_ER, "Y444", true},
#endif
    {NVBUF_COLOR_FORMAT_NV12, "NV12"},
    {NVBUF_COLOR_FORMAT_NV12_709, "NV12"},
    {NVBUF_COLOR_FORMAT_NV12_2020, "NV12"},
    {NVBUF_COLOR_FORMAT_NV12_ER, "NV12", true},
    {NVBUF_COLOR_FORMAT_NV12_709_ER, "NV12", true},
    {NVBUF_COLOR_FORMAT_NV21, "NV21"},
    {NVBUF_COLOR_FORMAT_NV21_ER, "NV21", true},
    {NVBUF_COLOR_FORMAT_NV16, "NV16"},
    {NVBUF_COLOR_FORMAT_NV16_709, "NV16"},
    {NVBUF_COLOR_FORMAT_NV16_ER, "NV16", true},
    {NVBUF_COLOR_FORMAT_NV16_709_ER, "NV16", true},
    {NVBUF_COLOR_FORMAT_NV24, "NV24"},
    {NVBUF_COLOR_FORMAT_NV24_709, "NV24"},
    {NVBUF_COLOR_FORMAT_NV24_ER, "NV24", true},
    {NVBUF_COLOR_FORMAT_NV24_709_ER, "NV24", true},
    {NVBUF_COLOR_FORMAT_UYVY, "UYVY"},
    {NVBUF_COLOR_FORMAT_UYVY_ER, "UYVY", true},
    {NVBUF_COLOR_FORMAT_YUYV, "YUY2"},
    {NVBUF_COLOR_FORMAT_YUYV_ER, "YUY2", true},
    {NVBUF_COLOR_FORMAT_YVYU, "YVYU"},
    {NVBUF_COLOR_FORMAT_YVYU_ER, "YVYU", true},
    {NVBUF_COLOR_FORMAT_NV12_10LE, "P010_10LE"},
    {NVBUF_COLOR_FORMAT_NV12_10LE_709, "P010_10LE"},
    {NVBUF_COLOR_FORMAT_NV12_10LE_2020, "P010_10LE"},
    {NVBUF_COLOR_FORMAT_NV12_10LE_ER, "P010_10LE", true},
    {NVBUF_COLOR_FORMAT_NV12_10LE_709_ER, "P010_10LE", true},
    {NVBUF_COLOR_FORMAT_RGBA, "RGBA"},
    {NVBUF_COLOR_FORMAT_BGRA, "BGRA"},
    {NVBUF_COLOR_FORMAT_ARGB, "ARGB"},
    {NVBUF_COLOR_FORMAT_ABGR, "ABGR"},
    {NVBUF_COLOR_FORMAT_RGBx, "RGBx"},
    {NVBUF_COLOR_FORMAT_BGRx, "BGRx"},
    {NVBUF_COLOR_FORMAT_xRGB, "xRGB"},
    {NVBUF_COLOR_FORMAT_xBGR, "xBGR"},
    {NVBUF_COLOR_FORMAT_RGB, "RGB"},
    {NVBUF_COLOR_FORMAT_BGR, "BGR"},
};

const SurfaceFormat* format_of(const NvBufSurfaceParams& surface) {
  for (const SurfaceFormat& format : kSurfaceFormats) {
    if (format.id == surface.colorFormat) return &format;
  }
  return nullptr;
}

/// Equal for formats whose first planes are laid out alike, such as NV12 and I420.
auto first_plane_layout(const Sampling& of) {
  return std::tuple(of.encoding, of.step, of.offset, of.rgb, of.depth);
}

}  // namespace

Sampling sampling_in(const NvBufSurfaceParams& surface, const VideoFormat& caps,
                     Sampling sampling) {
  const SurfaceFormat* format = format_of(surface);
  // No surface format is a Bayer pattern, so such frames travel under another name.
  if (format == nullptr || caps.pixels->is_bayer()) return sampling;
  const Sampling stored = sampling_for(format->name);
  const Sampling& promised = caps.pixels->sampling;
  if (first_plane_layout(stored) != first_plane_layout(promised)) {
    throw Failure(GST_RESIDUAL_ERROR_FRAME,
                  "the NVMM surface holds " + std::string(format->name) + ", but its caps say " +
                      caps.pixels->name +
                      "; ask the element before residual for format=" + format->name);
  }
  // nvvidconv stores I420_10LE as P010, with the ten bits at the top of each word. A bit-depth or
  // bit-shift that reaches past the low ten bits already describes the stored word.
  if (sampling.shift + sampling.depth <= promised.depth && stored.shift > promised.shift) {
    sampling.shift += stored.shift - promised.shift;
  }
  return sampling;
}

const PixelFormat& pixels_in(const NvBufSurfaceParams& surface, const VideoFormat& caps) {
  const SurfaceFormat* format = format_of(surface);
  if (format == nullptr || caps.pixels->name == format->name) return *caps.pixels;
  const auto& all = pixel_formats();
  return *std::find_if(all.begin(), all.end(),
                       [&](const PixelFormat& row) { return row.name == format->name; });
}

const char* range_of(const NvBufSurfaceParams& surface, const VideoFormat& caps) {
  const SurfaceFormat* format = format_of(surface);
  if (format == nullptr) return caps.range;
  if (format->full_range) return "full";
  if (caps.pixels->is_bayer()) return caps.range;
  // A batch's caps are those of its first source, and say nothing of another kind of picture.
  const auto is_yuv = [](const char* name) {
    return GST_VIDEO_FORMAT_INFO_IS_YUV(
        gst_video_format_get_info(gst_video_format_from_string(name)));
  };
  if (caps.pixels->name == format->name ||
      is_yuv(format->name) == is_yuv(caps.pixels->name.c_str())) {
    return caps.range;
  }
  return is_yuv(format->name) ? "limited" : "full";
}

}  // namespace residual::gst
