// GStreamer's CUDA library needs a real driver, so these cases do nothing on the double.

#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>

#include <algorithm>

#include "plugin/harness.hpp"
#include "support/catch.hpp"
#include "support/gpu.hpp"

using namespace residual;
using namespace residual::test;

namespace {

bool have_gst_cuda() {
  gpu();
  start_gstreamer();
  const bool loaded = gst_cuda_load_library();
  REQUIRE((loaded || on_double()));
  if (loaded) gst_cuda_memory_init_once();
  return loaded;
}

/// Uploads a buffer's bytes and video meta. The allocator knows few formats, so they go as RGBA.
Ref<GstBuffer> upload(GstCudaContext* context, const Ref<GstBuffer>& host) {
  const std::vector<guint8> bytes = bytes_of(host.get());
  GstVideoInfo carrier;
  gst_video_info_set_format(&carrier, GST_VIDEO_FORMAT_RGBA, 1024, bytes.size() / 4096 + 1);
  const Ref<GstBufferPool> pool(gst_cuda_buffer_pool_new(context));
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, Ref<GstCaps>(gst_video_info_to_caps(&carrier)).get(),
                                    carrier.size, 0, 0);
  REQUIRE(gst_buffer_pool_set_config(pool.get(), config));
  REQUIRE(gst_buffer_pool_set_active(pool.get(), TRUE));
  GstBuffer* buffer = nullptr;
  REQUIRE(gst_buffer_pool_acquire_buffer(pool.get(), &buffer, nullptr) == GST_FLOW_OK);
  gst_buffer_pool_set_active(pool.get(), FALSE);
  REQUIRE(GST_CUDA_MEMORY_CAST(gst_buffer_peek_memory(buffer, 0))->info.stride[0] == 4096);

  REQUIRE(gst_buffer_fill(buffer, 0, bytes.data(), bytes.size()) == bytes.size());
  GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const GstVideoMeta* layout = gst_buffer_get_video_meta(host.get());
  meta->format = layout->format;
  meta->width = layout->width;
  meta->height = layout->height;
  meta->n_planes = layout->n_planes;
  std::copy_n(layout->offset, GST_VIDEO_MAX_PLANES, meta->offset);
  std::copy_n(layout->stride, GST_VIDEO_MAX_PLANES, meta->stride);
  return Ref<GstBuffer>(buffer);
}

}  // namespace

TEST_CASE("every format gives the reference's sums in CUDA memory", "[gpu]") {
  if (!have_gst_cuda()) return;
  const Ref<GstCudaContext> context(gst_cuda_context_new(0));
  for (unsigned seed = 0; seed < 2 * pixel_formats().size(); ++seed) {
    const Case wanted = random_case(seed);
    CAPTURE(wanted.describe());
    Harness harness("residual require-zero-copy=true");
    harness.ask(wanted);
    harness.expect(wanted.picture, "memory:CUDAMemory");
    const auto result = result_of(harness.pass(upload(context.get(), buffer_of(wanted.picture))));
    REQUIRE(sums_of(result) == expected_sums(wanted.picture, wanted.request));
    REQUIRE(std::string(info_of(result).memory) == "cuda");
    REQUIRE(info_of(result).copied_bytes == 0);
  }
}

TEST_CASE("each frame is read in its own context, or downloaded for the CPU", "[gpu]") {
  if (!have_gst_cuda()) return;
  const Picture picture = noise_picture("NV12", 100, 60);
  Harness harness("residual");
  harness.expect(picture, "memory:CUDAMemory");
  for (const std::string backend : {"cuda", "cuda", "cpu"}) {
    harness.set("backend", backend);
    const Ref<GstCudaContext> context(gst_cuda_context_new(0));
    const auto result = result_of(harness.pass(upload(context.get(), buffer_of(picture))));
    CHECK(sums_of(result) == expected_sums(picture));
    CHECK(info_of(result).backend == backend);
    CHECK((info_of(result).copied_bytes > 0) == (backend == "cpu"));
  }
}

TEST_CASE("cudaupload's frames are read in place", "[gpu]") {
  if (!have_gst_cuda()) return;
  if (!Ref<GstElementFactory>(gst_element_factory_find("cudaupload"))) {
    if (g_getenv("RESIDUAL_REQUIRE_GPU") != nullptr) FAIL("cudaupload is required");
    WARN("there is no cudaupload");
    return;
  }
  const std::string format = GENERATE("NV12", "I420", "P010_10LE", "BGRx");
  Harness harness("cudaupload ! video/x-raw(memory:CUDAMemory) ! residual require-zero-copy=true");
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Picture picture = noise_picture(format, 322, 242, seed);
    const auto result = harness.measure(picture);
    CHECK(sums_of(result) == expected_sums(picture));
    CHECK(std::string(info_of(result).memory) == "cuda");
  }
}
