#include <filesystem>

#include "plugin/harness.hpp"
#include "plugin/nvmm/jetson.hpp"
#include "plugin/nvmm/pool.hpp"
#include "support/catch.hpp"
#include "support/gpu.hpp"

using namespace residual;
using namespace residual::test;
using nvmm_stand_in::ledger;

namespace {

class NvmmHarness : public Harness {
 public:
  explicit NvmmHarness(const Picture& picture, const std::string& options = "")
      : Harness("residual require-zero-copy=true " + options) {
    expect(picture, "memory:NVMM");
  }

  Ref<GstResidualResult> read(const Surface& surface) const {
    return result_of(pass(surface.buffer()));
  }

  std::string refusal(Ref<GstBuffer> buffer) const {
    CHECK(push(std::move(buffer)) == GST_FLOW_ERROR);
    const Report error = report();
    CHECK(error.is(GST_RESIDUAL_ERROR_FRAME));
    CHECK(report().text.empty());
    return error.text;
  }
};

std::vector<Surface> four_surfaces(int width = 48, int height = 20) {
  std::vector<Surface> all;
  all.reserve(4);
  for (unsigned seed = 0; seed < 4; ++seed)
    all.emplace_back(noise_picture("NV12", width, height, seed));
  return all;
}

auto open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

}  // namespace

TEST_CASE_METHOD(Jetson, "every format gives the reference's sums in either layout", "[gpu]") {
  const auto layout = GENERATE(NVBUF_LAYOUT_PITCH, NVBUF_LAYOUT_BLOCK_LINEAR);
  for (unsigned seed = 0; seed < (on_double() ? 1 : 4) * pixel_formats().size(); ++seed) {
    const Case wanted = random_case(seed);
    CAPTURE(layout, wanted.describe());
    NvmmHarness harness(wanted.picture);
    harness.ask(wanted);
    const auto result = harness.read(Surface(wanted.picture, layout));
    REQUIRE(sums_of(result) == expected_sums(wanted.picture, wanted.request));
    REQUIRE(std::string(info_of(result).memory) == "nvmm");
    REQUIRE(info_of(result).copied_bytes == 0);
  }
}

TEST_CASE_METHOD(Jetson, "one picture gives one answer, whatever each buffer's layout", "[gpu]") {
  const Picture luma = noise_picture("NV12", 1080, on_double() ? 24 : 720);
  Picture packed = noise_picture("UYVY", luma.width, luma.height, 2);
  for (std::size_t i = 0; i < luma.bytes.size(); ++i) packed.bytes[2 * i + 1] = luma.bytes[i];
  const auto expected = expected_sums(luma);

  NvmmHarness harness(luma);
  CHECK(sums_of(harness.read(Surface(luma, NVBUF_LAYOUT_PITCH))) == expected);
  CHECK(sums_of(harness.read(Surface(luma, NVBUF_LAYOUT_BLOCK_LINEAR))) == expected);
  CHECK(sums_of(harness.read(Surface(luma, NVBUF_LAYOUT_PITCH, NVBUF_MEM_CUDA_DEVICE))) ==
        expected);
  CHECK(ledger().maps == 2);

  const Surface camera(packed, NVBUF_LAYOUT_PITCH);
  REQUIRE(camera->descriptor.surfaceList->planeParams.pitch[0] == 2304);
  harness.expect(packed, "memory:NVMM");
  CHECK(sums_of(harness.read(camera)) == expected);
}

TEST_CASE_METHOD(Jetson, "a surface is registered once, and its successor once more", "[gpu]") {
  std::vector<Surface> pool = four_surfaces();
  NvmmHarness harness(picture);
  for (unsigned frame = 0; frame < 1000; ++frame) {
    REQUIRE(sums_of(harness.read(pool[frame % 4])) ==
            expected_sums(noise_picture("NV12", 48, 20, frame % 4)));
  }
  CHECK(ledger().registrations == 4);

  const Picture successor = noise_picture("NV12", 48, 20, 9);
  SECTION("in the same GstMemory") {
    pool[0]->reallocate(successor.view());
  }
  SECTION("after the first was freed") {
    pool.erase(pool.begin());
    CHECK(ledger().unmaps == 1);
    pool.emplace(pool.begin(), successor);
  }
  for (int i = 0; i < 2; ++i) CHECK(sums_of(harness.read(pool[0])) == expected_sums(successor));
  CHECK(ledger().registrations == 5);
  CHECK(ledger().unregistrations == 1);
}

TEST_CASE_METHOD(Jetson, "the cache is dropped with the stream, or can be turned off", "[gpu]") {
  const Surface surface(picture);
  NvmmHarness harness(picture);
  harness.read(surface);
  REQUIRE_FALSE(ledger().balanced());
  SECTION("flush") {
    harness.flush();
  }
  SECTION("caps") {
    harness.expect(noise_picture("NV12", 16, 16), "memory:NVMM");
  }
  SECTION("a new pool") {
    harness.allocation_query();
  }
  SECTION("stop") {
    gst_element_set_state(harness.get(), GST_STATE_READY);
  }
  SECTION("off") {
    harness.set("nvmm-cache", "false");
    for (int i = 0; i < 3; ++i) harness.read(surface);
    CHECK(ledger().registrations == 4);
  }
  CHECK(ledger().balanced());
}

TEST_CASE_METHOD(Jetson, "the cache is bounded", "[gpu]") {
  std::vector<Surface> pool;
  NvmmHarness harness(picture, "filters=identity grid=1x1");
  for (int i = 0; i < 80; ++i) harness.read(pool.emplace_back(picture));
  CHECK(ledger().maps - ledger().unmaps == 64);
}

TEST_CASE_METHOD(Jetson, "elements share a surface's image, and leave another's alone", "[gpu]") {
  const Surface surface(picture);
  NvmmHarness second(picture);
  {
    NvmmHarness first(picture);
    first.read(surface);
    second.read(surface);
  }
  CHECK(sums_of(second.read(surface)) == expected_sums(picture));
  CHECK(ledger().registrations == 1);
  second.flush();

  REQUIRE(NvBufSurfaceMapEglImage(&surface->descriptor, 0) == 0);
  CHECK(sums_of(second.read(surface)) == expected_sums(picture));
  second.flush();
  CHECK(NvBufSurfaceUnMapEglImage(&surface->descriptor, 0) == 0);
}

TEST_CASE_METHOD(Jetson, "behind a tee the descriptor is not copied, and stays out of its pool",
                 "[gpu]") {
  const Surface surface(picture);
  NvmmHarness harness(picture);
  const Ref<GstBuffer> shared = surface.buffer();
  Ref<GstBuffer> out = harness.pass(Ref<GstBuffer>(gst_buffer_ref(shared.get())));
  CHECK(sums_of(result_of(out)) == expected_sums(picture));
  CHECK(gst_buffer_peek_memory(out.get(), 0) == gst_buffer_peek_memory(shared.get(), 0));
  CHECK_FALSE(gst_buffer_is_writable(shared.get()));
  out.reset();
  CHECK(gst_buffer_is_writable(shared.get()));
}

TEST_CASE_METHOD(Jetson, "the slower branch of a tee does not cost the pool its surfaces",
                 "[gpu]") {
  const std::string elements =
      GENERATE("residual", "residual ! tee name=t t. ! residualhealth t. ! fakesink async=false");
  CAPTURE(elements);
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_NV12, picture.width, picture.height);
  const auto pool = nvmm_stand_in::make_pool(gpu(), info, NVBUF_LAYOUT_BLOCK_LINEAR, 6);
  Harness harness(elements);
  harness.expect(picture, "memory:NVMM");
  for (unsigned frame = 0; frame < 100; ++frame) {
    const Picture shown = noise_picture("NV12", picture.width, picture.height, frame);
    Ref<GstBuffer> other_branch = nvmm_stand_in::upload(pool.get(), buffer_of(shown).get());
    const Ref<GstBuffer> ours = harness.pass(Ref<GstBuffer>(gst_buffer_ref(other_branch.get())));
    other_branch.reset();
    REQUIRE(sums_of(result_of(ours)) == expected_sums(shown));
  }
  CHECK(ledger().allocations == 6);
  CHECK(ledger().registrations == 6);
}

TEST_CASE_METHOD(Jetson, "I420_10LE that is stored as P010 gives its own samples", "[gpu]") {
  Picture flat = noise_picture("P010_10LE", 48, 20);
  for (std::size_t i = 0; i < flat.bytes.size(); i += 2) {
    GST_WRITE_UINT16_LE(&flat.bytes[i], 600 << 6);
  }
  const auto [options, sample] = GENERATE(table<std::string, int>(
      {{"", 600}, {"bit-depth=8 bit-shift=2", 150}, {"bit-depth=10 bit-shift=6", 600}}));
  CAPTURE(options);
  NvmmHarness harness(noise_picture("I420_10LE", 48, 20), "filters=identity grid=1x1 " + options);
  CHECK(sums_of(harness.read(Surface(flat)))[0].tiles[0].sum == sample * 48 * 20);
}

TEST_CASE_METHOD(Jetson, "a surface's format need only have the caps' first plane", "[gpu]") {
  const auto [caps, stored, readable] =
      GENERATE(table<std::string, std::string, bool>({{"I420", "NV12", true},
                                                      {"NV12", "P010_10LE", false},
                                                      {"P010_10LE", "NV12", false},
                                                      {"UYVY", "YUY2", false},
                                                      {"RGBA", "BGRx", false}}));
  CAPTURE(caps, stored);
  const Picture held = noise_picture(stored, 48, 20);
  NvmmHarness harness(noise_picture(caps, 48, 20));
  if (readable) {
    CHECK(sums_of(harness.read(Surface(held))) == expected_sums(held));
  } else {
    CHECK_THAT(harness.refusal(Surface(held).buffer()),
               ContainsSubstring("holds " + stored + ", but its caps say " + caps));
  }
}

TEST_CASE_METHOD(Jetson, "the range comes from the surface", "[gpu]") {
  const Surface surface(picture);
  NvmmHarness harness(picture);
  CHECK(std::string(info_of(harness.read(surface)).range) == "limited");
  surface->descriptor.surfaceList->colorFormat = NVBUF_COLOR_FORMAT_NV12_ER;
  CHECK(std::string(info_of(harness.read(surface)).range) == "full");
}

TEST_CASE_METHOD(Jetson, "a surface that cannot be read is refused, with the remedy", "[gpu]") {
  const Surface surface(picture, NVBUF_LAYOUT_PITCH);
  NvBufSurface& descriptor = surface->descriptor;
  NvmmHarness harness(picture);
  std::string remedy;
  SECTION("a batch without its meta") {
    descriptor.batchSize = descriptor.numFilled = 4;
    remedy = "before nvstreammux";
  }
  SECTION("tiles that CUDA offers as rows") {
    descriptor.surfaceList->layout = NVBUF_LAYOUT_BLOCK_LINEAR;
    remedy = "bl-output=false";
  }
  SECTION("another kind of memory") {
    descriptor.memType = NVBUF_MEM_HANDLE;
    remedy = "type 5";
  }
  SECTION("another GPU's memory") {
    descriptor.memType = NVBUF_MEM_CUDA_DEVICE;
    descriptor.gpuId = 1;
    remedy = "device-id=1";
  }
  SECTION("a smaller picture") {
    descriptor.surfaceList->height = 19;
    remedy = "48x19";
  }
  CHECK_THAT(harness.refusal(surface.buffer()), ContainsSubstring(remedy));
}

TEST_CASE_METHOD(Jetson, "no display is needed, and EGL's failure is one error", "[gpu]") {
  g_unsetenv("DISPLAY");
  const Picture large = noise_picture("NV12", 2560, 1920);
  const Surface surface(large, NVBUF_LAYOUT_PITCH);
  NvmmHarness harness(large, "roi=2500,1900,60,20");

  ledger().fail_map = true;
  CHECK_THAT(harness.refusal(surface.buffer()), ContainsSubstring("DISPLAY"));
  ledger().fail_registration = true;
  CHECK_THAT(harness.refusal(surface.buffer()), ContainsSubstring("cuGraphicsEGLRegisterImage"));

  const std::vector<guint8> opaque(GENERATE(8, 1008), 0x5a);
  CHECK_THAT(harness.refusal(Ref<GstBuffer>(gst_buffer_new_memdup(opaque.data(), opaque.size()))),
             ContainsSubstring("not an NvBufSurface"));

  Request corner = default_request();
  corner.roi = Rect{2500, 1900, 60, 20};
  CHECK(sums_of(harness.read(surface)) == expected_sums(large, corner));
}

TEST_CASE("the CPU back end says how to get NVMM frames to it") {
  register_nvmm_elements();
  const NvmmHarness harness(noise_picture("NV12", 16, 16), "backend=cpu");
  CHECK_THAT(harness.report().text, ContainsSubstring("nvvidconv"));
}

TEST_CASE("a long run with restarts, flushes and failures leaks nothing", "[double]") {
  const CudaDouble driver;
  const Jetson jetson;
  const Picture tiny = noise_picture("NV12", 4, 2);
  const std::vector<Surface> pool = four_surfaces(4, 2);
  const auto descriptors = open_descriptors();
  const int resources = driver->live_resources();
  std::atomic<bool>* const failures[] = {&ledger().fail_map, &ledger().fail_registration,
                                         &ledger().fail_frame};

  for (int cycle = 0; cycle < 200; ++cycle) {
    NvmmHarness harness(tiny, "filters=identity grid=1x1");
    gst_harness_set_drop_buffers(harness.raw(), TRUE);
    harness.set("nvmm-cache", cycle % 10 == 0 ? "false" : "true");
    int passed = 0;
    for (int frame = 0; frame < 501; ++frame) {
      if (frame == 250) harness.flush();
      if (frame == 250) *failures[cycle % 3] = true;
      passed += harness.push(pool[frame % 4].buffer()) == GST_FLOW_OK ? 1 : 0;
    }
    REQUIRE(passed == 500);
  }
  CHECK(ledger().balanced());
  CHECK(driver->live_resources() == resources);
  CHECK(open_descriptors() == descriptors);
}
