// `objects`, from GstVideoRegionOfInterestMeta.

#include <gst/video/video.h>

#include <nlohmann/json.hpp>

#include "plugin/harness.hpp"
#include "support/catch.hpp"
#include "support/gpu.hpp"

using namespace residual;
using namespace residual::test;

namespace {

void add_region(const Ref<GstBuffer>& buffer, const char* type, const Rect& box, int id = 0) {
  gst_buffer_add_video_region_of_interest_meta(buffer.get(), type, box.x, box.y, box.width,
                                               box.height)
      ->id = id;
}

nlohmann::json objects_recorded(const Ref<GstResidualResult>& result) {
  const Ref<gchar> text(gst_residual_result_to_json(result.get(), GST_RESIDUAL_RECORD_DEFAULT));
  return nlohmann::json::parse(text.get()).value("objects", nlohmann::json());
}

void check_random_boxes(const std::string& element) {
  for (unsigned seed = 0; seed < pixel_formats().size(); ++seed) {
    const Case wanted = random_case(seed);
    CAPTURE(wanted.describe());
    std::mt19937 random(seed);
    const auto up_to = [&](int most) { return static_cast<int>(random() % (most + 9)); };
    Ref<GstBuffer> buffer = buffer_of(wanted.picture);
    std::vector<Rect> boxes(4);
    for (Rect& box : boxes) {
      const Picture& picture = wanted.picture;
      box = {up_to(picture.width) - 8, up_to(picture.height) - 8, 1 + up_to(picture.width),
             1 + up_to(picture.height)};
      add_region(buffer, "face", box);
    }
    Harness harness(element + " objects=all");
    harness.ask(wanted);
    harness.expect(wanted.picture);
    const auto result = result_of(harness.pass(std::move(buffer)));
    REQUIRE(sums_of(result) == expected_sums(wanted.picture, wanted.request));
    REQUIRE(gst_residual_result_get_n_objects(result.get()) == 4);
    for (int i = 0; i < 4; ++i) {
      REQUIRE(object_sums_of(result, i) ==
              expected_box_sums(wanted.picture, boxes[i], wanted.request.bank));
    }
  }
}

}  // namespace

TEST_CASE("a box gives what the same roi would, in every format") {
  check_random_boxes("residual backend=cpu");
}

TEST_CASE("a box gives the same on the GPU", "[gpu]") {
  gpu();
  check_random_boxes("residual backend=cuda");
}

TEST_CASE("the record lists the classes that were asked for, and each region gets its measures") {
  Picture picture = noise_picture("GRAY8", 4, 3);
  picture.bytes = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 20};
  Harness harness("residual backend=cpu filters=identity objects=\"[face, 'a \\\"b\\\", c']\"");
  harness.expect(picture);
  const Ref<GstBuffer> shared = buffer_of(picture);
  add_region(shared, "car", {0, 0, 4, 3}, 1);
  add_region(shared, "face", {-1, 1, 3, 1}, 7);
  add_region(shared, "a \"b\", c", {9, 9, 1, 1}, -1);
  const Ref<GstBuffer> buffer = harness.pass(Ref<GstBuffer>(gst_buffer_ref(shared.get())));
  const auto result = result_of(buffer);
  CHECK(objects_recorded(result) == nlohmann::json::parse(R"([
      {"id": 7, "class": "face", "box": [0, 1, 2, 1], "measures": {"brightness": 5.5, "contrast": 0.5},
       "filters": [{"name": "identity", "count": 2, "sum": 11, "sum_abs": 11, "sum_sq": 61, "saturated": false}]},
      {"id": null, "class": "a \"b\", c", "box": [0, 0, 0, 0], "measures": {},
       "filters": [{"name": "identity", "count": 0, "sum": 0, "sum_abs": 0, "sum_sq": 0, "saturated": false}]}])"));
  double brightness = 0;
  CHECK(gst_residual_result_get_object_measure(result.get(), 0, "brightness", &brightness));
  CHECK(brightness == 5.5);
  CHECK_FALSE(gst_residual_result_get_object_measure(result.get(), 1, "brightness", &brightness));

  const auto parameter = [](const Ref<GstBuffer>& of, int id) {
    return gst_video_region_of_interest_meta_get_param(
        gst_buffer_get_video_region_of_interest_meta_id(of.get(), id), "residual");
  };
  double contrast = 0;
  CHECK(gst_structure_get_double(parameter(buffer, 7), "contrast", &contrast));
  CHECK(contrast == 0.5);
  CHECK(parameter(buffer, 1) == nullptr);
  CHECK(parameter(shared, 7) == nullptr);
}

TEST_CASE("objects can be turned on and off while playing, and a bad value changes nothing") {
  const Picture picture = noise_picture("GRAY8", 16, 16);
  Harness harness("residual backend=cpu");
  CHECK(objects_recorded(harness.measure(picture)).is_null());
  harness.set("objects", "all");
  CHECK(objects_recorded(harness.measure(picture)).dump() == "[]");
  for (const char* bad : {"face, all", "none, face", "{face: 1}", "[[face]], car", "'face"}) {
    harness.set("objects", bad);
    CHECK_THAT(harness.report().text, ContainsSubstring("bad value for objects"));
    CHECK(objects_recorded(harness.measure(picture)).is_array());
  }
  harness.set("objects", GENERATE("none", "", "[]"));
  CHECK(objects_recorded(harness.measure(picture)).is_null());
}

TEST_CASE("boxes past the limit are counted, and warned of once") {
  const Picture picture = noise_picture("GRAY8", 16, 16);
  Harness harness("residual backend=cpu objects=all");
  harness.expect(picture);
  for (int frame = 0; frame < 2; ++frame) {
    Ref<GstBuffer> buffer = buffer_of(picture);
    for (int i = 0; i < 1030; ++i) add_region(buffer, "face", {0, 0, 8, 8}, i);
    const auto result = result_of(harness.pass(std::move(buffer)));
    REQUIRE(gst_residual_result_get_n_objects(result.get()) == 1024);
    CHECK(gst_residual_result_get_object(result.get(), 1023)->id == 1023);
  }
  CHECK_THAT(harness.report(GST_MESSAGE_WARNING).text, ContainsSubstring("limit of 1024"));
  CHECK(harness.report(GST_MESSAGE_WARNING).text.empty());
  g_autoptr(GstStructure) stats = nullptr;
  g_object_get(harness.first(), "stats", &stats, nullptr);
  CHECK(g_value_get_uint64(gst_structure_get_value(stats, "objects-skipped")) == 12);
}
