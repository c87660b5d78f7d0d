#include <gst/video/video.h>

#include <algorithm>
#include <cmath>

#include "plugin/harness.hpp"
#include "residual/reference.hpp"
#include "support/catch.hpp"
#include "support/gpu.hpp"

namespace residual::test {
namespace {

const std::string kGray16 = " ! capsfilter caps=video/x-raw,format=GRAY16_LE";

/// The samples that come out for a picture.
ResidualMatrix rendered(Harness& harness, const Picture& picture) {
  harness.expect(picture);
  const std::vector<guint8> bytes = bytes_of(harness.pass(buffer_of(picture)).get());
  GstVideoInfo info;
  REQUIRE(gst_video_info_from_caps(
      &info, Ref<GstCaps>(gst_pad_get_current_caps(harness.raw()->sinkpad)).get()));
  REQUIRE(bytes.size() == info.size);
  ResidualMatrix samples{info.width, info.height, {}};
  const bool wide = GST_VIDEO_INFO_FORMAT(&info) == GST_VIDEO_FORMAT_GRAY16_LE;
  for (int y = 0; y < info.height; ++y) {
    const guint8* row = &bytes[y * info.stride[0]];
    for (int x = 0; x < info.width; ++x) {
      samples.values.push_back(wide ? GST_READ_UINT16_LE(row + 2 * x) : row[x]);
    }
  }
  return samples;
}

void check_gray16(Harness& harness, const Picture& picture, const char* filter,
                  const std::optional<Rect>& roi = std::nullopt) {
  CAPTURE(picture.format, filter);
  ResidualMatrix expected = reference::residual(picture.view(), preset(filter).front(), roi);
  for (std::int32_t& value : expected.values) value = std::clamp(value + 32768, 0, 65535);
  harness.set("filter", filter);
  const ResidualMatrix found = rendered(harness, picture);
  CHECK(found.width == expected.width);
  CHECK(found.height == expected.height);
  CHECK(found.values == expected.values);
}

/// One element sees them all, so the caps, the filter and the region change while it plays.
void check_every_format(const std::string& backend) {
  Harness harness("residualimage backend=" + backend + kGray16);
  for (const PixelFormat& format : pixel_formats()) {
    const Picture picture = noise_picture(format.name, 76, 34);
    harness.set("roi", "");
    check_gray16(harness, picture, "kv");
    check_gray16(harness, picture, "sobel-x");
    harness.set("roi", "5,3,100,20");
    check_gray16(harness, picture, "s3-ne", Rect{5, 3, 100, 20});
  }
}

TEST_CASE("residualimage gives the reference's residual on the CPU") {
  check_every_format("cpu");
}

TEST_CASE("residualimage gives the reference's residual on the GPU", "[gpu]") {
  gpu();
  check_every_format("cuda");
}

TEST_CASE("GRAY8 is the default, with gain and offset, rounded and clamped") {
  const Picture picture = {"GRAY8", {}, 4, 3, 4, 0, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 20}};
  Harness harness("residualimage filter=\"mine: [[1,0],[0,-2]]\"");
  CHECK(rendered(harness, picture).values == std::vector{117, 116, 115, 113, 112, 95});
  harness.set("gain", "-10.4");
  harness.set("offset", "-120");
  CHECK(rendered(harness, picture).values == std::vector{0, 5, 15, 36, 46, 223});
  harness.set("offset", "0");
  CHECK(rendered(harness, picture).values.back() == 255);
}

TEST_CASE("the picture keeps the frame's time and metas, and its events come in order") {
  Harness harness("residual ! residualimage");
  const Picture picture = noise_picture("GRAY8", 32, 32);
  harness.expect(picture);
  Ref<GstBuffer> buffer = buffer_of(picture);
  GST_BUFFER_PTS(buffer.get()) = 7 * GST_SECOND;
  buffer = harness.pass(std::move(buffer));
  CHECK(GST_BUFFER_PTS(buffer.get()) == 7 * GST_SECOND);
  CHECK(sums_of(result_of(buffer)) == expected_sums(picture));
  for (const GstEventType type : {GST_EVENT_STREAM_START, GST_EVENT_CAPS, GST_EVENT_SEGMENT}) {
    CHECK(Ref<GstEvent>(gst_harness_pull_event(harness.raw()))->type == type);
  }
}

TEST_CASE("residualimage passes a gap on only once it has sent caps") {
  Harness harness("residualimage");
  const Picture picture = noise_picture("GRAY8", 32, 32);
  harness.expect(picture);
  CHECK(gst_harness_push_event(harness.raw(), gst_event_new_gap(0, GST_SECOND)));
  harness.pass(buffer_of(picture));
  CHECK(gst_harness_push_event(harness.raw(), gst_event_new_gap(GST_SECOND, GST_SECOND)));
  for (const GstEventType type :
       {GST_EVENT_STREAM_START, GST_EVENT_CAPS, GST_EVENT_SEGMENT, GST_EVENT_GAP}) {
    CHECK(Ref<GstEvent>(gst_harness_pull_event(harness.raw()))->type == type);
  }
}

TEST_CASE("residualimage names what it cannot do") {
  SECTION("a bank") {
    const Bin bin("residualimage filter=camera");
    CHECK(gst_element_set_state(bin.get(), GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE);
    CHECK_THAT(bin.report().text, ContainsSubstring("one filter, and this names 3"));
  }
  SECTION("a frame") {
    const auto [after, side, expected] = GENERATE(table<std::string, int, std::string>(
        {{"", 4, "kv has 5 rows and 5 columns, and does not fit"},
         {" ! capsfilter caps=video/x-raw,width=16", 16, "insert 'videoconvert ! videoscale'"}}));
    Harness harness("residualimage" + after);
    const Picture picture = noise_picture("GRAY8", side, side);
    harness.expect(picture);
    CHECK(harness.push(buffer_of(picture)) == GST_FLOW_ERROR);
    CHECK_THAT(harness.report().text, ContainsSubstring(expected));
  }
}

}  // namespace
}  // namespace residual::test
