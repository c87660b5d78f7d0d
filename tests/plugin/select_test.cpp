// `residualselect`, and the `detail` that it ranks by.

#include <algorithm>
#include <cmath>
#include <random>

#include "plugin/harness.hpp"
#include "support/catch.hpp"

using namespace residual;
using namespace residual::test;

namespace {

using Times = std::vector<int>;

/// A disc whose rim is `blur` pixels wide.
Picture disc(double blur, double contrast = 100, double noise = 0, int side = 128) {
  Picture picture = noise_picture("GRAY8", side, side);
  std::mt19937 random(1);
  std::normal_distribution<double> grain;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const double rim = std::tanh((std::hypot(x - side / 2, y - side / 2) - side / 3.0) / blur);
      const double value = 128 + contrast / 2 * rim + noise * grain(random);
      picture.bytes[y * side + x] = static_cast<std::uint8_t>(std::clamp(value + 0.5, 0.0, 255.0));
    }
  }
  return picture;
}

double measure_of(const Picture& picture, const char* name) {
  double value = -1;
  REQUIRE(gst_residual_result_get_measure(Harness("residual backend=cpu").measure(picture).get(),
                                          name, GST_RESIDUAL_ALL_TILES, &value));
  return value;
}

/// Plays discs at four frames a second.
class Selection : public Harness {
 public:
  explicit Selection(const std::string& select, const std::string& measure = "")
      : Harness("residual backend=cpu " + measure + " ! residualselect name=select " + select) {
    expect(disc(1));
  }

  GstFlowReturn play(const std::vector<double>& blurs) {
    for (const double blur : blurs) {
      Ref<GstBuffer> buffer = buffer_of(disc(blur));
      GST_BUFFER_OFFSET(buffer.get()) = frame_;
      GST_BUFFER_PTS(buffer.get()) = timed ? frame_ * kFrameTime : GST_CLOCK_TIME_NONE;
      GST_BUFFER_DURATION(buffer.get()) = kFrameTime;
      ++frame_;
      if (const GstFlowReturn flow = push(std::move(buffer)); flow != GST_FLOW_OK) return flow;
    }
    return GST_FLOW_OK;
  }

  /// The numbers of the frames that came out since the last call.
  Times kept() const {
    Times frames;
    while (const Ref<GstBuffer> buffer{gst_harness_try_pull(raw())}) {
      frames.push_back(static_cast<int>(GST_BUFFER_OFFSET(buffer.get())));
    }
    return frames;
  }

  /// The start and end of each gap, in frames.
  Times gaps() const {
    Times ends;
    while (const Ref<GstEvent> event{gst_harness_try_pull_event(raw())}) {
      if (GST_EVENT_TYPE(event.get()) != GST_EVENT_GAP) continue;
      GstClockTime start = 0;
      GstClockTime length = 0;
      gst_event_parse_gap(event.get(), &start, &length);
      for (const auto time : {start, start + length}) ends.push_back(int(time / kFrameTime));
    }
    return ends;
  }

  static constexpr GstClockTime kFrameTime = GST_SECOND / 4;
  bool timed = true;

 private:
  guint64 frame_ = 0;
};

std::string min_between(double sharp, double soft) {
  const double middle = (measure_of(disc(sharp), "detail") + measure_of(disc(soft), "detail")) / 2;
  return " min=" + std::to_string(middle);
}

}  // namespace

TEST_CASE("detail ranks a sharp, dim picture above a blurred, noisy one, and sharpness does not") {
  const Picture dim = disc(1, 40);
  const Picture noisy = disc(4, 150, 4);
  CHECK(measure_of(dim, "detail") > 2 * measure_of(noisy, "detail"));
  CHECK(measure_of(dim, "sharpness") < measure_of(noisy, "sharpness"));
}

TEST_CASE("detail hardly follows contrast and noise, and is 0 without a scene") {
  const double clean = measure_of(disc(1, 200), "detail");
  CHECK(std::abs(measure_of(disc(1, 50), "detail") / clean - 1) < 0.1);
  CHECK(std::abs(measure_of(disc(1, 200, 2), "detail") / clean - 1) < 0.1);
  CHECK(measure_of(disc(1, 0), "detail") == 0);
  CHECK(measure_of(disc(1, 0, 10), "detail") == 0);
}

TEST_CASE("the best frame of each interval is kept, as soon as the interval is over") {
  Selection selection("interval=1");
  selection.play({3});
  CHECK(selection.gaps() == Times{0, 0});  // For the sink to preroll on.
  selection.play({1, 2, 1, /**/ 4, 4, 3, 2});
  CHECK(selection.kept() == Times{1});
  selection.play({2, 1});
  CHECK(selection.kept() == Times{7});
  gst_harness_push_event(selection.raw(), gst_event_new_eos());
  CHECK(selection.kept() == Times{9});
  CHECK(selection.gaps().empty());
}

TEST_CASE("frames below the minimum leave a gap") {
  SECTION("each alone") {
    Selection selection(min_between(1, 3));
    selection.play({1, 3, 1});
    CHECK(selection.kept() == Times{0, 2});
    CHECK(selection.gaps() == Times{1, 2});
  }
  SECTION("a whole interval") {
    Selection selection("interval=1" + min_between(1, 3));
    selection.play({3, 3, 3, 3, /**/ 3, 1, 3, 3, /**/ 3});
    CHECK(selection.kept() == Times{5});
    CHECK(selection.gaps() == Times{0, 0, 0, 4});
  }
}

TEST_CASE("a selector that drops everything still says that it is not linked") {
  Selection selection("min=1e9");
  const Ref<GstElement> select(gst_bin_get_by_name(GST_BIN(selection.get()), "select"));
  const Ref<GstPad> source(gst_element_get_static_pad(select.get(), "src"));
  gst_pad_unlink(source.get(), Ref<GstPad>(gst_pad_get_peer(source.get())).get());
  CHECK(selection.play({1}) == GST_FLOW_NOT_LINKED);
}

TEST_CASE("a frame without a meta is dropped, and one without a timestamp is judged alone") {
  Selection selection("interval=1", "every=2");
  selection.timed = false;
  selection.play({2, 1, 3, 1});
  CHECK(selection.kept() == Times{0, 2});
}

TEST_CASE("the frame in hand leaves before it could be misread, and goes with a flush") {
  Selection selection("interval=60");
  selection.play({2, 1});
  Times expected = {1};
  SECTION("caps") {
    selection.expect(disc(1, 100, 0, 64));
  }
  SECTION("a segment") {
    gst_harness_push_event(selection.raw(), new_segment());
  }
  SECTION("a drain") {
    gst_pad_peer_query(selection.raw()->srcpad, Ref<GstQuery>(gst_query_new_drain()).get());
  }
  SECTION("a gap, once it is past the interval") {
    gst_harness_push_event(selection.raw(), gst_event_new_gap(GST_SECOND, GST_SECOND));
    CHECK(selection.kept().empty());
    gst_harness_push_event(selection.raw(), gst_event_new_gap(60 * GST_SECOND, GST_SECOND));
  }
  SECTION("a flush") {
    selection.flush();
    selection.play({3});
    gst_harness_push_event(selection.raw(), gst_event_new_eos());
    expected = {2};
  }
  CHECK(selection.kept() == expected);
}

TEST_CASE("the selector asks for the change that it ranks by") {
  Selection selection("measure=motion min=0.1");
  selection.play({1, 1, 4, 4});
  CHECK(selection.kept() == Times{2});
}

TEST_CASE("a measure that the filters cannot give is an error that names them") {
  Selection selection("measure=tenengrad");
  CHECK(selection.play({1}) == GST_FLOW_ERROR);
  CHECK_THAT(selection.report().text, ContainsSubstring("sobel-x, sobel-y"));
}

TEST_CASE("the selector declares its wait and the buffer that it holds") {
  Harness harness("residualselect interval=2");
  harness.set_caps("video/x-raw,format=GRAY8,width=8,height=8,framerate=10/1");
  CHECK(gst_harness_query_latency(harness.raw()) == 2100 * GST_MSECOND);

  const auto offer_pool = [](GstPad*, GstPadProbeInfo* info, gpointer) {
    GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
    gst_query_add_allocation_pool(query, nullptr, 64, 2, 0);
    return GST_PAD_PROBE_HANDLED;
  };
  gst_pad_add_probe(harness.raw()->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer_pool,
                    nullptr, nullptr);
  guint least = 0;
  gst_query_parse_nth_allocation_pool(harness.allocation_query().get(), 0, nullptr, nullptr, &least,
                                      nullptr);
  CHECK(least == 3);
}
