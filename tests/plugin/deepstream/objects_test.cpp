// `objects`, from DeepStream's object meta.

#include <cmath>

#include "plugin/deepstream/fixtures.hpp"

using namespace residual;
using namespace residual::test;

namespace {

std::vector<Json> objects_in(const Ref<GstBuffer>& batch, guint slot) {
  return user_records(batch, slot).at(0).at("objects");
}

}  // namespace

TEST_CASE_METHOD(Jetson, "each object is measured in its own frame, and gets its result", "[gpu]") {
  const Picture large = noise_picture("RGBA", 120, 90, 2);
  Ref<GstBuffer> batch = mux(inputs(input(0, picture), input(1, picture), input(2, large)), 4);
  detect(batch, 0, {40, 10, 30, 30}, "plate", 7);
  detect(batch, 2, {40, 10, 30, 30}, "plate", 8);
  detect(batch, 2, {0.4F, 1.6F, 96.2F, 80});
  const Ref<GstBuffer> shared(GENERATE(true, false) ? gst_buffer_ref(batch.get()) : nullptr);
  batch = NvmmStream("residual objects=all", {0, 1, 2}).pass(std::move(batch));

  const auto results = results_of(batch);
  CHECK(column(objects_in(batch, 0), "/box") == "[[40,10,8,10]]");
  CHECK(object_sums_of(results[0], 0) == expected_box_sums(picture, {40, 10, 30, 30}));
  CHECK(objects_in(batch, 1).empty());

  const std::vector<Json> entries = objects_in(batch, 2);
  const auto objects = items_of<NvDsObjectMeta>(frame_meta(batch.get(), 2).obj_meta_list);
  REQUIRE(entries.size() == 2);
  for (int i = 0; i < 2; ++i) {
    const bool is_plate = objects[i]->object_id == 8;
    CHECK(entries[i]["id"] == (is_plate ? Json(8) : Json()));
    CHECK(entries[i]["class"] == (is_plate ? "plate" : "face"));
    CHECK(object_sums_of(results[2], i) ==
          expected_box_sums(large, is_plate ? Rect{40, 10, 30, 30} : Rect{0, 2, 97, 80}));
    const auto own = user_texts(objects[i]->obj_user_meta_list, "GST_RESIDUAL.OBJECT");
    REQUIRE(own.size() == 1);
    CHECK(Json::parse(own[0]) == entries[i]);
  }
}

TEST_CASE_METHOD(Jetson, "a class is chosen by its label or its number", "[gpu]") {
  Ref<GstBuffer> batch = mux(inputs(input(0, picture)), 2);
  detect(batch, 0, {0, 0, 9, 9}, "car").class_id = 1;
  detect(batch, 0, {0, 0, 9, 9}, "").class_id = 2;
  detect(batch, 0, {0, 0, 9, 9}, "person").class_id = 3;
  detect(batch, 0, {0, 0, 9, 9}, "road sign").class_id = 4;
  batch = NvmmStream("residual objects=\"road sign, 2, 3\"", {0}).pass(std::move(batch));
  CHECK(column(objects_in(batch, 0), "/class") == R"(["road sign","person","2"])");
}

TEST_CASE_METHOD(Jetson, "a box that holds no residual has a count of 0", "[gpu]") {
  Ref<GstBuffer> batch = mux(inputs(input(0, picture)), 2);
  for (const Box box :
       {Box{5, 5, 2, 9}, Box{5, 5, 0, 0}, Box{5, 5, -9, 9}, Box{48, 0, 9, 9}, Box{NAN, 0, 9, 9},
        Box{0, 0, 9, NAN}, Box{-INFINITY, 0, INFINITY, 9}, Box{1e30F, 1e30F, 1e30F, 1e30F}}) {
    detect(batch, 0, box);
  }
  batch = NvmmStream("residual objects=all filters=laplacian", {0}).pass(std::move(batch));
  CHECK(column(objects_in(batch, 0), "/filters/0/count") == "[0,0,0,0,0,0,0,0]");
}

TEST_CASE_METHOD(Jetson, "the limit on boxes is for the whole batch", "[gpu]") {
  Ref<GstBuffer> batch = mux(inputs(input(0, picture), input(1, picture)), 2);
  for (guint i = 0; i < 1200; ++i) detect(batch, i % 2, {0, 0, 2, 2});
  const NvmmStream stream("residual objects=all filters=identity user-meta=false", {0, 1});
  batch = stream.pass(std::move(batch));
  CHECK(column(batch, "/objects_skipped") == "[null,176]");
  CHECK_THAT(stream.report(GST_MESSAGE_WARNING).text, ContainsSubstring("limit of 1024"));
}

TEST_CASE("a demuxed frame's objects are measured on the CPU too") {
  register_nvmm_elements();
  const Picture picture = noise_picture("RGBA", 64, 48);
  Ref<GstBuffer> buffer = buffer_of(picture);
  NvDsBatchMeta* batch = add_batch_meta(buffer.get(), 1);
  nvds_add_frame_meta_to_batch(batch, nvds_acquire_frame_meta_from_pool(batch));
  detect(buffer, 0, {8, 4, 20, 30});
  Harness harness("residual backend=cpu objects=face");
  harness.expect(picture);
  CHECK(object_sums_of(result_of(harness.pass(std::move(buffer))), 0) ==
        expected_box_sums(picture, {8, 4, 20, 30}));
}
