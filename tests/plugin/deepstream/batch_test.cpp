// `residual` after a muxer.

#include <random>

#include "plugin/deepstream/fixtures.hpp"

using namespace residual;
using namespace residual::test;
using nvmm_stand_in::ledger;

namespace {

/// A camera's pool of surfaces, which CUDA reads through EGL.
std::vector<Surface> pool_of(int surfaces) {
  std::vector<Surface> pool;
  pool.reserve(surfaces);
  for (int seed = 0; seed < surfaces; ++seed) pool.emplace_back(noise_picture("NV12", 16, 8, seed));
  return pool;
}

}  // namespace

TEST_CASE_METHOD(Jetson, "each frame of a batch is measured as its own surface describes it",
                 "[gpu]") {
  NvmmStream stream("residual require-zero-copy=true camera=site", {0, 1, 2, 3, 4, 5, 6, 7});
  const char* const formats[] = {"NV12", "NV12", "I420", "RGBA", "P010_10LE"};
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::vector<Picture> pictures;
    std::vector<MuxerInput> frames;
    for (unsigned left = 1 + random() % (seed == 0 ? 40 : 6); left > 0; --left) {
      const int width = 2 + 2 * static_cast<int>(random() % 40);
      const int height = 2 + 2 * static_cast<int>(random() % 20);
      pictures.push_back(noise_picture(formats[random() % 5], width, height, random()));
      const auto layout = random() % 2 == 0 ? NVBUF_LAYOUT_PITCH : NVBUF_LAYOUT_BLOCK_LINEAR;
      frames.push_back({guint(random() % 8), Surface(pictures.back(), layout).buffer()});
    }
    const Ref<GstBuffer> batch = stream.pass(mux(std::move(frames), 40));
    const auto results = results_of(batch);
    REQUIRE(results.size() == pictures.size());
    for (guint slot = 0; slot < results.size(); ++slot) {
      CAPTURE(seed, slot);
      const GstResidualInfo& info = info_of(results[slot]);
      REQUIRE(sums_of(results[slot]) == expected_sums(pictures[slot]));
      REQUIRE(info.format == pictures[slot].format);
      REQUIRE(std::string(info.range) == (pictures[slot].format == "RGBA" ? "full" : "limited"));
      REQUIRE(info.width == pictures[slot].width);
      guint source = 0;
      REQUIRE(gst_residual_result_get_source(results[slot].get(), &source));
      REQUIRE(source == frame_meta(batch.get(), slot).pad_index);
      REQUIRE(info.copied_bytes == 0);
    }
  }
}

TEST_CASE_METHOD(Jetson, "the range is each surface's own", "[gpu]") {
  const Surface full(picture);
  full->descriptor.surfaceList->colorFormat = NVBUF_COLOR_FORMAT_NV12_709_ER;
  const NvmmStream stream("residual", {0, 1});
  const Ref<GstBuffer> batch = stream.pass(
      mux(inputs(MuxerInput{0, Surface(picture).buffer()}, MuxerInput{1, full.buffer()}), 2));
  CHECK(column(batch, "/range") == R"(["limited","full"])");
}

TEST_CASE("a batch takes one launch", "[double]") {
  const CudaDouble driver;
  const Jetson jetson;
  const NvmmStream stream("residual", {0, 1});
  for (int round = 0; round < 2; ++round) {
    std::vector<MuxerInput> frames(16);
    for (guint pad = 0; pad < 16; ++pad) frames[pad] = input(pad, jetson.picture);
    driver->take_calls();
    stream.pass(mux(std::move(frames), 16));
  }
  CHECK(driver->take_calls()["cuLaunchKernel"] == 1);
}

TEST_CASE_METHOD(Jetson, "names, numbers, times and `every` are each source's own", "[gpu]") {
  const NvmmStream stream("residual camera=site every=2", {2, 7, 4'000'000'000});
  Ref<GstBuffer> batch = stream.pass(mux(
      inputs(input(7, picture, 10), input(2, picture, 20, "gate \xff"), input(7, picture, 11)), 4));
  CHECK(column(batch, "/camera") == "[\"site-7\",\"gate \xef\xbf\xbd\"]");
  CHECK(column(batch, "/source") == "[7,2]");
  CHECK(column(batch, "/pts_ns") == "[10,20]");

  batch = stream.pass(mux(
      inputs(input(2, picture, 21), input(7, picture, 12), input(4'000'000'000, picture, 30)), 4));
  CHECK(column(batch, "/camera") == R"(["site-7","site-4000000000"])");
  CHECK(column(batch, "/frame") == "[2,0]");
  CHECK(user_records(batch, 0).empty());

  CHECK(results_of(stream.pass(mux(inputs(input(7, picture)), 4))).empty());
  Ref<GstBuffer> empty = mux(inputs(input(7, picture)), 4);
  gst_buffer_remove_meta(empty.get(), gst_buffer_get_meta(empty.get(), nvds_meta_api_get_type()));
  add_batch_meta(empty.get(), 4);
  CHECK(results_of(stream.pass(std::move(empty))).empty());
}

TEST_CASE_METHOD(Jetson, "a frame is compared only with its own source's last", "[gpu]") {
  const auto flat = [&](std::uint8_t level) {
    Picture made = picture;
    std::fill(made.bytes.begin(), made.bytes.end(), level);
    return made;
  };
  const NvmmStream stream("residual temporal=true", {0, 1});
  const auto motion = [&](std::vector<MuxerInput> frames) {
    return column(stream.pass(mux(std::move(frames), 4)), "/measures/motion");
  };
  CHECK(motion(inputs(input(0, flat(10)), input(1, flat(100)), input(0, flat(13)))) ==
        "[null,null,3.0]");
  CHECK(motion(inputs(input(1, flat(107)), input(0, flat(14)))) == "[7.0,1.0]");

  const Kind kind =
      GENERATE(Kind::Removed, Kind::Ended, Kind::Segment, Kind::Reset, Kind::Started, Kind::Caps);
  stream.tell(kind, 1);
  const Ref<GstBuffer> batch = stream.pass(mux(inputs(input(0, flat(16)), input(1, flat(50))), 4));
  CHECK(column(batch, "/measures/motion") == "[2.0,null]");
  CHECK(column(batch, "/frame") == (kind == Kind::Removed ? "[3,0]" : "[3,2]"));
}

TEST_CASE_METHOD(Jetson, "a dewarper's views are cameras of their own", "[gpu]") {
  const NvmmStream stream("residual camera=dome temporal=true", {0});
  Ref<GstBuffer> batch;
  for (int round = 0; round < 2; ++round) {
    batch = mux(inputs(input(0, picture), input(0, noise_picture("NV12", 48, 20, 2))), 2);
    for (guint slot = 0; slot < 2; ++slot) frame_meta(batch.get(), slot).num_surfaces_per_frame = 2;
    batch = stream.pass(std::move(batch));
  }
  CHECK(column(batch, "/camera") == R"(["dome-0","dome-0.1"])");
  CHECK(column(batch, "/measures/motion") == "[0.0,0.0]");
}

TEST_CASE_METHOD(Jetson, "a stream of one camera keeps its plain name", "[gpu]") {
  const Ref<GstBuffer> batch = mux(inputs(input(0, picture), input(3, picture, 0, "gate")), 2);
  const NvmmStream after_demuxer("residual camera=mine");
  CHECK(column(after_demuxer.pass(demux(batch.get(), 1)), "/camera") == R"(["mine"])");

  const NvmmStream one_at_a_time("residual camera=mine", {0, 3});
  CHECK(column(one_at_a_time.pass(mux(inputs(input(3, picture)), 1)), "/camera") ==
        R"(["mine-3"])");
  CHECK(column(one_at_a_time.pass(mux(inputs(input(0, picture)), 1)), "/camera") == R"(["mine"])");
  // The new muxer's batches grow as sources are added.
  CHECK(column(one_at_a_time.pass(mux(inputs(input(0, picture)), 2)), "/camera") == R"(["mine"])");
}

TEST_CASE_METHOD(Jetson, "two cameras that came in by the same pad are warned of", "[gpu]") {
  const NvmmStream stream(GENERATE("residual", "residualhealth"), {0});
  stream.pass(mux(inputs(input(0, picture, 1), input(0, picture, 2)), 2));
  CHECK(stream.report(GST_MESSAGE_WARNING).text.empty());
  stream.pass(mux(inputs(input(0, picture, 3), input(0, picture, 3)), 2));
  CHECK_THAT(stream.report(GST_MESSAGE_WARNING).text,
             ContainsSubstring("two cameras seem to be source 0"));
}

TEST_CASE_METHOD(Jetson, "each camera's surfaces are registered once, until it leaves", "[gpu]") {
  constexpr guint kCameras = 10;
  constexpr int kSurfaces = 8;
  std::vector<std::vector<Surface>> pools(kCameras);
  for (std::vector<Surface>& pool : pools) pool = pool_of(kSurfaces);
  const NvmmStream stream("residual filters=identity grid=1x1", {0, 1});
  const auto send = [&](int frame) {
    std::vector<MuxerInput> frames(kCameras);
    for (guint pad = 0; pad < kCameras; ++pad) frames[pad] = {pad, pools[pad][frame].buffer()};
    return stream.pass(mux(std::move(frames), kCameras));
  };
  for (int frame = 0; frame < 3 * kSurfaces; ++frame) send(frame % kSurfaces);
  CHECK(ledger().registrations == kCameras * kSurfaces);
  CHECK(pools[0][0]->descriptor.surfaceList->mappedAddr.eglImage == nullptr);

  const Picture successor = noise_picture("NV12", 16, 8, 99);
  pools[0][0]->reallocate(successor.view());
  CHECK(sums_of(result_of(send(0))) == expected_sums(successor, {Bank(preset("identity"))}));
  CHECK(ledger().unregistrations == 1);

  stream.tell(Kind::Removed, 4);
  CHECK(ledger().unregistrations == 1 + kSurfaces);
  stream.set("nvmm-cache", "false");
  send(0);
  CHECK(ledger().balanced());
}

TEST_CASE_METHOD(Jetson, "a camera that never reuses a surface cannot fill the cache", "[gpu]") {
  const std::vector<Surface> pool = pool_of(80);
  const NvmmStream stream("residual filters=identity grid=1x1", {0});
  for (const Surface& surface : pool) stream.pass(mux(inputs(MuxerInput{0, surface.buffer()}), 2));
  CHECK(ledger().maps - ledger().unmaps == 64);
}

TEST_CASE_METHOD(Jetson, "a batch that cannot be read is refused, with the remedy", "[gpu]") {
  Ref<GstBuffer> batch = mux(inputs(input(0, picture), input(1, picture)), 4);
  SECTION("a surface that is not filled") {
    frame_meta(batch.get(), 1).batch_id = 2;
    CHECK_THAT(NvmmStream("residual").refusal(std::move(batch)),
               ContainsSubstring("only 2 are filled"));
  }
  SECTION("for a picture") {
    CHECK_THAT(NvmmStream("residualimage").refusal(std::move(batch)),
               ContainsSubstring("after nvstreamdemux"));
  }
  SECTION("in system memory") {
    NvmmStream stream("residual");
    stream.expect(picture);
    CHECK_THAT(stream.refusal(std::move(batch)), ContainsSubstring("has left NVMM memory"));
  }
}
