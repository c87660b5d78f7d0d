#include "plugin/harness.hpp"
#include "support/catch.hpp"

using namespace residual;
using namespace residual::test;

namespace {

std::vector<std::string> cameras_on(GstBuffer* buffer) {
  std::vector<std::string> cameras;
  gpointer state = nullptr;
  while (GstResidualMeta* meta = gst_buffer_iterate_residual_meta(buffer, &state)) {
    cameras.emplace_back(gst_residual_result_get_info(gst_residual_meta_get_result(meta))->camera);
  }
  return cameras;
}

void check_meta_survives(const std::string& downstream) {
  CAPTURE(downstream);
  const Picture picture = noise_picture("I420", 64, 48);
  Harness harness("residual backend=cpu ! " + downstream);

  const auto result = harness.measure(picture);
  CHECK(sums_of(result) == expected_sums(picture));
  CHECK(info_of(result).width == 64);
  CHECK(info_of(result).height == 48);
  CHECK(std::string(info_of(result).format) == "I420");
}

}  // namespace

TEST_CASE("the meta survives scaling, conversion, a tee and encoding, with its own labels") {
  check_meta_survives(GENERATE("videoscale ! capsfilter caps=video/x-raw,width=24,height=16",
                               "videoconvert ! capsfilter caps=video/x-raw,format=RGB",
                               "tee name=t ! queue  t. ! queue ! fakesink async=false",
                               "videoconvert ! pngenc"));
}

TEST_CASE("the meta survives jpegenc", "[jpeg]") {
  check_meta_survives("jpegenc");
}

TEST_CASE("a deep copy shares the result") {
  const Picture picture = noise_picture("GRAY8", 32, 32);
  Harness harness("residual backend=cpu");
  harness.expect(picture);
  const Ref<GstBuffer> original = harness.pass(buffer_of(picture));
  CHECK(result_of(Ref<GstBuffer>(gst_buffer_copy_deep(original.get()))) == result_of(original));
}

TEST_CASE("bus messages carry the result past an element that drops metas", "[gdp]") {
  const Picture picture = noise_picture("GRAY8", 32, 32);
  Harness harness("residual backend=cpu camera=gate post-messages=true ! gdppay");
  harness.expect(picture);
  REQUIRE(harness.push(buffer_of(picture)) == GST_FLOW_OK);
  const Ref<GstBuffer> payload(gst_harness_take_all_data_as_buffer(harness.raw()));
  CHECK(cameras_on(payload.get()).empty());

  const Ref<GstMessage> message = harness.message(GST_MESSAGE_ELEMENT);
  REQUIRE(message);
  const Ref<GstResidualResult> result(g_object_ref(gst_residual_message_get_result(message.get())));
  CHECK(sums_of(result) == expected_sums(picture));

  const GstStructure* fields = gst_message_get_structure(message.get());
  double posted = 0;
  double noise = -1;
  CHECK(gst_structure_get_double(fields, "noise", &posted));
  CHECK(gst_residual_result_get_measure(result.get(), "noise", GST_RESIDUAL_ALL_TILES, &noise));
  CHECK(posted == noise);
  CHECK(std::string(gst_structure_get_string(fields, "camera")) == "gate");
  CHECK_FALSE(gst_structure_has_field(fields, "tenengrad"));
}

TEST_CASE("recycled buffers carry one result per element, and a kept one outlives the pipeline") {
  Ref<GstResidualResult> kept;
  {
    Harness harness("residual backend=cpu camera=a ! residual backend=cpu camera=b filters=kv");
    harness.expect(noise_picture("NV12", 16, 12));
    const auto pool = harness.take_pool(4);
    for (unsigned frame = 0; frame < 1000; ++frame) {
      const Picture picture = noise_picture("NV12", 16, 12, frame);
      Ref<GstBuffer> buffer = buffer_from(pool.get(), picture);
      GST_BUFFER_PTS(buffer.get()) = frame * GST_MSECOND;
      buffer = harness.pass(std::move(buffer));

      REQUIRE(cameras_on(buffer.get()) == std::vector<std::string>{"a", "b"});
      auto result = result_of(buffer);
      REQUIRE(info_of(result).frame == frame);
      REQUIRE(info_of(result).pts == frame * GST_MSECOND);
      REQUIRE(sums_of(result) == expected_sums(picture));
      if (frame == 7) kept = std::move(result);
    }
  }
  CHECK(info_of(kept).frame == 7);
  CHECK(std::string(info_of(kept).camera) == "a");
  CHECK(sums_of(kept) == expected_sums(noise_picture("NV12", 16, 12, 7)));
}

TEST_CASE("health belongs to one buffer, and leaves its copies and the sums alone") {
  const Picture picture = noise_picture("GRAY8", 32, 32);
  Harness harness("residual backend=cpu");
  harness.expect(picture);
  const Ref<GstBuffer> judged = harness.pass(buffer_of(picture));
  const Ref<GstBuffer> copy(gst_buffer_copy(judged.get()));

  const char* const alarms[] = {"blurred", "dark", nullptr};
  gst_buffer_set_residual_health(judged.get(), gst_buffer_get_residual_meta(judged.get()),
                                 GST_RESIDUAL_HEALTH_ALARM, alarms);

  const auto result = result_of(judged);
  CHECK(sums_of(result) == expected_sums(picture));
  CHECK_THAT(Ref<gchar>(gst_residual_result_to_json(result.get(), {})).get(),
             ContainsSubstring(R"("health":{"state":"alarm","alarms":["blurred","dark"]}})"));
  CHECK_THAT(Ref<gchar>(gst_residual_result_to_csv(result.get(), {})).get(),
             ContainsSubstring(",alarm,blurred dark,identity,"));
  CHECK(gst_residual_result_get_health(result_of(copy).get()) == GST_RESIDUAL_HEALTH_NONE);
  CHECK(gst_residual_result_get_alarms(result_of(copy).get())[0] == nullptr);
}

TEST_CASE("filters are found by name, and measures by tile") {
  Picture picture = noise_picture("GRAY8", 4, 1);
  picture.bytes = {10, 10, 20, 40};
  Harness harness("residual backend=cpu grid=2x1");
  const auto result = harness.measure(picture);

  CHECK(gst_residual_result_find_filter(result.get(), "kb") == 2);
  CHECK(gst_residual_result_find_filter(result.get(), "kv") == -1);
  double value = 0;
  CHECK(gst_residual_result_get_measure(result.get(), "brightness", 1, &value));
  CHECK(value == 30);
  CHECK_FALSE(gst_residual_result_get_measure(result.get(), "noise", 1, &value));
}

TEST_CASE("the first meta lists the later results, also after one has been removed") {
  Harness harness("residual backend=cpu");
  const Ref<GstBuffer> buffer(gst_buffer_new());
  std::vector<Ref<GstResidualResult>> results;
  const auto add = [&] {
    results.push_back(harness.measure(noise_picture("GRAY8", 8, 8)));
    return gst_buffer_add_residual_meta(buffer.get(), results.back().get());
  };
  const auto listed = [&](const char* field) {
    GstCustomMeta* first = gst_buffer_get_custom_meta(buffer.get(), GST_RESIDUAL_META_NAME);
    return g_value_get_object(gst_structure_get_value(gst_custom_meta_get_structure(first), field));
  };
  add();
  GstResidualMeta* second = add();
  GstResidualMeta* third = add();
  gst_buffer_set_residual_health(buffer.get(), third, GST_RESIDUAL_HEALTH_OK, nullptr);
  CHECK(listed("result-2") == results[1].get());
  CHECK(listed("result-3") == gst_residual_meta_get_result(third));

  gst_buffer_remove_meta(buffer.get(), reinterpret_cast<GstMeta*>(second));
  add();
  CHECK(listed("result-2") == gst_residual_meta_get_result(third));
  CHECK(listed("result-3") == results[3].get());
}
