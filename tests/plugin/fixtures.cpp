#include "plugin/fixtures.hpp"

#include <gst/video/video.h>

#include <cstdlib>

#include "residual/reference.hpp"

namespace residual::test {
namespace {

/// None for Bayer.
std::optional<GstVideoInfo> video_info(const Picture& picture) {
  GstVideoInfo info;
  if (picture.sampling.mosaic) return std::nullopt;
  gst_video_info_set_format(&info, gst_video_format_from_string(picture.format.c_str()),
                            picture.width, picture.height);
  return info;
}

}  // namespace

void start_gstreamer() {
  if (gst_is_initialized()) return;
  gst_init(nullptr, nullptr);
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
  std::atexit(gst_deinit);
}

GstEvent* new_segment() {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  return gst_event_new_segment(&segment);
}

std::string caps_for(const Picture& picture, const std::string& feature) {
  return (picture.sampling.mosaic ? "video/x-bayer" : "video/x-raw") +
         (feature.empty() ? "" : "(" + feature + ")") + ",format=" + picture.format +
         ",width=" + std::to_string(picture.width) + ",height=" + std::to_string(picture.height) +
         ",framerate=0/1";
}

Ref<GstBuffer> buffer_of(const Picture& picture) {
  const std::optional<GstVideoInfo> info = video_info(picture);
  const guint planes = info ? info->finfo->n_planes : 1;
  gsize offsets[GST_VIDEO_MAX_PLANES] = {picture.offset};
  gint strides[GST_VIDEO_MAX_PLANES] = {static_cast<gint>(picture.stride)};
  for (guint plane = 1; plane < planes; ++plane) {
    offsets[plane] = picture.bytes.size() + info->offset[plane];
    strides[plane] = info->stride[plane];
  }
  const gsize size = picture.bytes.size() + (planes > 1 ? info->size : 0);
  Ref<GstBuffer> buffer(gst_buffer_new_wrapped(g_malloc0(size), size));
  gst_buffer_fill(buffer.get(), 0, picture.bytes.data(), picture.bytes.size());
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                 info ? info->finfo->format : GST_VIDEO_FORMAT_ENCODED,
                                 picture.width, picture.height, planes, offsets, strides);
  return buffer;
}

void paint(GstBuffer* buffer, const Picture& picture) {
  const std::optional<GstVideoInfo> info = video_info(picture);
  gsize stride = info ? info->stride[0] : gst_buffer_get_size(buffer) / picture.height;
  if (const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer)) stride = meta->stride[0];
  for (int y = 0; y < picture.height; ++y) {
    gst_buffer_fill(buffer, y * stride, &picture.bytes[picture.offset + y * picture.stride],
                    row_bytes(picture.sampling, picture.width));
  }
}

Ref<GstBuffer> buffer_from(GstBufferPool* pool, const Picture& picture) {
  GstBuffer* buffer = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool, &buffer, nullptr) != GST_FLOW_OK) {
    throw Error("the pool gave no buffer");
  }
  paint(buffer, picture);
  return Ref<GstBuffer>(buffer);
}

std::vector<guint8> bytes_of(GstBuffer* buffer) {
  std::vector<guint8> bytes(gst_buffer_get_size(buffer));
  gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
  return bytes;
}

Ref<GstResidualResult> result_of(const Ref<GstBuffer>& buffer) {
  GstResidualMeta* meta = gst_buffer_get_residual_meta(buffer.get());
  if (meta == nullptr) throw Error("the buffer has no meta");
  return Ref<GstResidualResult>(g_object_ref(gst_residual_meta_get_result(meta)));
}

const GstResidualInfo& info_of(const Ref<GstResidualResult>& result) {
  return *gst_residual_result_get_info(result.get());
}

std::vector<FilterSums> sums_of(const Ref<GstResidualResult>& result) {
  const auto read = [&](int filter, int tile) -> Sums {
    const GstResidualSums sums = gst_residual_result_get_sums(result.get(), filter, tile);
    return {sums.count, sums.sum, sums.sum_abs, sums.sum_sq, sums.saturated != FALSE};
  };
  std::vector<FilterSums> all(gst_residual_result_get_n_filters(result.get()));
  for (int filter = 0; filter < static_cast<int>(all.size()); ++filter) {
    all[filter].total = read(filter, GST_RESIDUAL_ALL_TILES);
    for (int tile = 0; tile < info_of(result).grid_columns * info_of(result).grid_rows; ++tile) {
      all[filter].tiles.push_back(read(filter, tile));
    }
  }
  return all;
}

std::vector<Sums> object_sums_of(const Ref<GstResidualResult>& result, int object) {
  std::vector<Sums> all;
  for (int filter = 0; filter < gst_residual_result_get_n_filters(result.get()); ++filter) {
    const GstResidualSums sums = gst_residual_result_get_object_sums(result.get(), object, filter);
    all.push_back({sums.count, sums.sum, sums.sum_abs, sums.sum_sq, sums.saturated != FALSE});
  }
  return all;
}

std::vector<Sums> expected_box_sums(const Picture& picture, const Rect& box, const Bank& bank) {
  std::vector<Sums> all;
  for (const FilterSums& sums : expected_sums(picture, {bank, {}, box})) all.push_back(sums.total);
  return all;
}

Request default_request() {
  return {Bank(preset("camera")), {8, 8}};
}

std::vector<FilterSums> expected_sums(const Picture& picture, const Request& request) {
  return reference::sums(picture.view(), request).filters;
}

bool eventually(const std::function<bool()>& condition) {
  const gint64 deadline = g_get_monotonic_time() + 60 * G_TIME_SPAN_SECOND;
  while (!condition()) {
    if (g_get_monotonic_time() > deadline) return false;
    g_usleep(1000);
  }
  return true;
}

}  // namespace residual::test
