// The time that `residual` takes for a DeepStream batch, from its sink pad to its source pad. It is
// part of the peer benchmark, but a program of its own, as it links the plugin that is built
// against the stand-ins.

#include <gst/check/gstharness.h>

#include <cstdio>

#include "bench/timing.hpp"
#include "plugin/deepstream/muxer.hpp"
#include "plugin/nvmm/surface.hpp"

using namespace residual;
using namespace residual::test;

namespace {

constexpr guint kFrames = 16;
constexpr int kBatchesInTurn = 4;  ///< Together, they are larger than the GPU's cache.
constexpr int kBoxSide = 96;

Ref<GstBuffer> make_batch(const Surface* surfaces, int boxes_each) {
  std::vector<MuxerInput> frames(kFrames);
  for (guint pad = 0; pad < kFrames; ++pad) frames[pad] = {pad, surfaces[pad].buffer()};
  Ref<GstBuffer> batch = mux(std::move(frames), kFrames);
  for (guint slot = 0; slot < kFrames; ++slot) {
    for (int box = 0; box < boxes_each; ++box) {
      const auto along = static_cast<float>(box);
      detect(batch, slot, {101 * along, 53 * along, kBoxSide, kBoxSide});
    }
  }
  return batch;
}

void time_row(const char* options, int boxes_each, const Picture& picture,
              const std::vector<Surface>& surfaces) {
  const std::unique_ptr<GstHarness, void (*)(GstHarness*)> harness(
      gst_harness_new_parse((std::string("residual ") + options).c_str()), gst_harness_teardown);
  gst_harness_set_src_caps_str(harness.get(), caps_for(picture, "memory:NVMM").c_str());
  const std::vector<FilterSums> expected = expected_sums(picture);

  const int runs = on_double() ? 4 : 600;
  std::vector<double> samples;
  for (int run = 0; run < runs; ++run) {
    Ref<GstBuffer> batch = make_batch(&surfaces[run % kBatchesInTurn * kFrames], boxes_each);
    const auto start = bench::Clock::now();
    batch.reset(gst_harness_push_and_pull(harness.get(), batch.release()));
    if (run >= runs / 4) samples.push_back(bench::microseconds(bench::Clock::now() - start));
    if (run > 0) continue;
    if (!batch || sums_of(result_of(batch)) != expected ||
        gst_buffer_get_n_meta(batch.get(), GST_RESIDUAL_META_API_TYPE) != kFrames ||
        gst_residual_result_get_n_objects(result_of(batch).get()) != boxes_each) {
      throw Error("the element gave wrong results");
    }
  }
  const bench::Timing timing = bench::Timing::of(std::move(samples));
  std::printf("%-30s %3u boxes %9.1f us  +-%4.1f%%  p99 %9.1f us\n", options, boxes_each * kFrames,
              timing.p50, 100 * timing.spread(), timing.p99);
}

}  // namespace

int main() try {
  register_nvmm_elements();
  const Picture picture = noise_picture("NV12", 1920, 1080);
  std::vector<Surface> surfaces;
  surfaces.reserve(std::size_t{kBatchesInTurn} * kFrames);
  while (surfaces.size() < surfaces.capacity()) {
    surfaces.emplace_back(picture, NVBUF_LAYOUT_PITCH, NVBUF_MEM_CUDA_DEVICE);
  }
  std::printf("%u frames of 1080p NV12 on %s\n", kFrames, gpu()->info().name.c_str());
  time_row("user-meta=false", 0, picture, surfaces);
  time_row("user-meta=true", 0, picture, surfaces);
  time_row("objects=all user-meta=false", 16, picture, surfaces);
  time_row("objects=all user-meta=true", 16, picture, surfaces);
} catch (const std::exception& error) {
  std::fprintf(stderr, "batch-bench: %s\n", error.what());
  return 1;
}
