// Records as user meta, and our own readers on the far side of muxers and demuxers.

#include <dlfcn.h>

#include "plugin/deepstream/fixtures.hpp"
#include "plugin/output_file.hpp"

using namespace residual;
using namespace residual::test;

namespace {

/// Sources 0 and 5 as "a" and "b", measured on one side of the muxer or the other.
Ref<GstBuffer> measured_batch(Muxer kind, bool before, const std::string& options = "") {
  auto frames = inputs(input(0, noise_picture("NV12", 48, 20, 1), 10, "a"),
                       input(5, noise_picture("NV12", 48, 20, 2), 20, "b"));
  if (!before)
    return NvmmStream("residual " + options, {0, 5}).pass(mux(std::move(frames), 4, kind));
  for (MuxerInput& frame : frames) {
    frame.buffer =
        NvmmStream("residual " + options + " camera=" + frame.name).pass(std::move(frame.buffer));
  }
  return mux(std::move(frames), 4, kind);
}

std::vector<Json> written_by_sink(Ref<GstBuffer> buffer, const std::vector<guint>& pads = {}) {
  const OutputFile output;
  REQUIRE(NvmmStream("residualsink async=false location=" + output.path(), pads)
              .push(std::move(buffer)) == GST_FLOW_OK);
  std::vector<Json> records;
  for (const std::string& line : output.lines()) records.push_back(Json::parse(line));
  return records;
}

}  // namespace

TEST_CASE("NVIDIA's own library is the one in use", "[.nvidia]") {
  CHECK(dlsym(RTLD_DEFAULT, "nvds_destroy_batch_meta") != nullptr);
}

TEST_CASE_METHOD(Jetson, "a record reaches its frame from either side of either muxer", "[gpu]") {
  const Muxer kind = GENERATE(Muxer::New, Muxer::Legacy);
  const bool before = GENERATE(true, false);
  CAPTURE(kind, before);
  // A copy must outlive the original.
  const Ref<GstBuffer> original = measured_batch(kind, before);
  const Ref<GstBuffer> batch(
      gst_buffer_copy(Ref<GstBuffer>(gst_buffer_copy(original.get())).get()));

  const std::vector<Json> first = user_records(batch, 0);
  const std::vector<Json> second = user_records(batch, 1);
  CHECK(column(first, "/camera") == R"(["a"])");
  CHECK(column(second, "/camera") == R"(["b"])");
  CHECK(second.at(0)["filters"][0]["sum"] ==
        expected_sums(noise_picture("NV12", 48, 20, 2))[0].total.sum);

  CHECK(written_by_sink(Ref<GstBuffer>(gst_buffer_ref(batch.get())), {0, 5}) ==
        std::vector{first.at(0), second.at(0)});
  CHECK(written_by_sink(demux(batch.get(), 1, kind)) == second);
}

TEST_CASE_METHOD(Jetson, "user-meta=false leaves DeepStream's lists alone", "[gpu]") {
  const Muxer kind = GENERATE(Muxer::New, Muxer::Legacy);
  Ref<GstBuffer> batch = measured_batch(kind, GENERATE(true, false), "user-meta=false");
  CHECK(user_records(batch, 0).empty());
  CHECK(column(written_by_sink(std::move(batch), {0, 5}), "/camera") == R"(["a","b"])");
}

TEST_CASE_METHOD(Jetson, "behind a tee, the other branch's batch is not changed", "[gpu]") {
  const Ref<GstBuffer> shared = mux(inputs(input(0, picture), input(1, picture)), 2);
  const Ref<GstBuffer> ours =
      NvmmStream("residual", {0, 1}).pass(Ref<GstBuffer>(gst_buffer_ref(shared.get())));
  CHECK(column(user_records(ours, 1), "/source") == "[1]");
  CHECK(user_records(shared, 1).empty());
}

TEST_CASE_METHOD(Jetson, "a frame's results keep their order, however often it is copied",
                 "[gpu]") {
  Ref<GstBuffer> batch =
      NvmmStream("residual filters=kv", {0, 5}).pass(measured_batch(Muxer::Legacy, true));
  for (int copies = 0; copies < 2; ++copies) {
    CHECK(column(written_by_sink(demux(batch.get(), 0, Muxer::Legacy)), "/filters/0/name") ==
          R"(["identity","kv"])");
    batch.reset(gst_buffer_copy(batch.get()));
  }
}

TEST_CASE_METHOD(Jetson, "another program's text of our type is not taken for a result", "[gpu]") {
  Ref<GstBuffer> batch = mux(inputs(input(0, picture)), 2);
  NvDsUserMeta* meta =
      nvds_acquire_user_meta_from_pool(gst_buffer_get_nvds_batch_meta(batch.get()));
  static char text[] = "GST_RESIDUAL.RECORD";
  meta->user_meta_data = text;
  meta->base_meta.meta_type = nvds_get_user_meta_type(text);
  meta->base_meta.release_func = [](gpointer, gpointer) {};
  nvds_add_user_meta_to_frame(&frame_meta(batch.get(), 0), meta);
  CHECK(written_by_sink(std::move(batch), {0}).empty());
}

TEST_CASE_METHOD(Jetson, "another camera's gap does not end a demuxed one's interval", "[gpu]") {
  const NvmmStream select("residualselect interval=1");
  REQUIRE(select.push(demux(measured_batch(Muxer::New, false).get(), 1)) == GST_FLOW_OK);
  gst_harness_push_event(select.raw(), gst_event_new_gap(5 * GST_SECOND, GST_SECOND));
  CHECK(gst_harness_buffers_received(select.raw()) == 0);
  gst_harness_push_event(select.raw(), gst_event_new_eos());
  CHECK(gst_harness_buffers_received(select.raw()) == 1);
}

TEST_CASE_METHOD(Jetson, "residualselect refuses a batch, and works after the demuxer", "[gpu]") {
  const Muxer kind = GENERATE(Muxer::New, Muxer::Legacy);
  Ref<GstBuffer> batch = measured_batch(kind, GENERATE(true, false));
  const double sharpness = user_records(batch, 1).at(0)["measures"]["sharpness"];
  for (const int above : {-1, 1}) {
    const NvmmStream select("residualselect measure=sharpness min=" +
                            std::to_string(int(sharpness) + above));
    REQUIRE(select.push(demux(batch.get(), 1, kind)) == GST_FLOW_OK);
    CHECK(gst_harness_buffers_received(select.raw()) == (above < 0 ? 1U : 0U));
  }
  CHECK_THAT(NvmmStream("residualselect", {0, 5}).refusal(std::move(batch)),
             ContainsSubstring("residualselect takes one camera"));
}
