// Frames in flight. While the double is held, no frame's sums can be ready.

#include <future>

#include "plugin/harness.hpp"
#include "support/catch.hpp"
#include "support/gpu.hpp"

using namespace residual;
using namespace residual::test;

namespace {

Picture frame(unsigned number) {
  return noise_picture("GRAY8", 48, 24, number);
}

guint free_buffers(GstBufferPool* pool) {
  GstBufferPoolAcquireParams at_once = {};
  at_once.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT;
  std::vector<Ref<GstBuffer>> taken;
  GstBuffer* buffer = nullptr;
  while (gst_buffer_pool_acquire_buffer(pool, &buffer, &at_once) == GST_FLOW_OK) {
    taken.emplace_back(buffer);
  }
  return taken.size();
}

/// An element whose pool has `buffers`, all of them on a GPU that is being held.
struct Busy {
  explicit Busy(guint buffers) {
    harness.expect(frame(0));
    pool = harness.take_pool(buffers);
    harness.pass(buffer_from(pool.get(), frame(0)));
    driver->hold(true);
    for (guint i = 0; i < buffers; ++i) CHECK(harness.push(buffer_from(pool.get(), frame(i))) == 0);
    CHECK(gst_harness_buffers_in_queue(harness.raw()) == 0);
  }
  ~Busy() { driver->hold(false); }

  /// Sends an event that has to wait for the GPU.
  void send_and_release(GstEvent* event) const {
    auto sent = std::async(std::launch::async, gst_harness_push_event, harness.raw(), event);
    CHECK(sent.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout);
    driver->hold(false);
    CHECK(sent.get());
  }

  CudaDouble driver;
  Harness harness{"residual backend=cuda streams=8"};
  std::shared_ptr<GstBufferPool> pool;
};

}  // namespace

TEST_CASE("frames leave in order, and none waits for the next", "[double]") {
  const guint buffers = GENERATE(1, 2, 4);
  const Busy busy(buffers);
  busy.driver->hold(false);
  for (guint i = 0; i < buffers; ++i) {
    CHECK(sums_of(result_of(busy.harness.pull())) == expected_sums(frame(i)));
  }
}

TEST_CASE("the frames in flight leave before the end of the stream", "[double]") {
  const guint buffers = GENERATE(2, 4);
  const Busy busy(buffers);
  busy.send_and_release(gst_event_new_eos());
  CHECK(gst_harness_buffers_in_queue(busy.harness.raw()) == buffers);
}

TEST_CASE("a flush releases every buffer, once the GPU has finished with it", "[double]") {
  const guint buffers = GENERATE(2, 4);
  const Busy busy(buffers);
  CHECK(gst_harness_push_event(busy.harness.raw(), gst_event_new_flush_start()));
  CHECK(free_buffers(busy.pool.get()) == 0);
  busy.send_and_release(gst_event_new_flush_stop(TRUE));
  CHECK(free_buffers(busy.pool.get()) == buffers);
  CHECK(gst_harness_buffers_in_queue(busy.harness.raw()) == 0);

  busy.harness.flush();
  CHECK(sums_of(result_of(busy.harness.pass(buffer_from(busy.pool.get(), frame(9))))) ==
        expected_sums(frame(9)));
}

TEST_CASE("a flush that overtakes a waiting event is no error upstream", "[double]") {
  const Busy busy(1);
  gst_pad_store_sticky_event(busy.harness.raw()->srcpad, Ref<GstEvent>(new_segment()).get());
  auto flow =
      std::async(std::launch::async, [&] { return busy.harness.push(buffer_of(frame(1))); });
  CHECK(flow.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout);
  CHECK(gst_harness_push_event(busy.harness.raw(), gst_event_new_flush_start()));
  busy.driver->hold(false);
  CHECK(flow.get() == GST_FLOW_FLUSHING);
}

TEST_CASE("downstream's end of one segment does not end the next", "[double]") {
  const Busy busy(1);
  const auto end_segment = [](GstPad*, GstPadProbeInfo* info, gpointer) {
    if (GST_BUFFER_PTS_IS_VALID(GST_PAD_PROBE_INFO_BUFFER(info))) return GST_PAD_PROBE_OK;
    gst_buffer_unref(GST_PAD_PROBE_INFO_BUFFER(info));
    GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_EOS;
    return GST_PAD_PROBE_HANDLED;
  };
  gst_pad_add_probe(busy.harness.raw()->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, end_segment, {}, {});
  busy.send_and_release(new_segment());
  Ref<GstBuffer> next = buffer_from(busy.pool.get(), frame(1));
  GST_BUFFER_PTS(next.get()) = 0;
  CHECK(sums_of(result_of(busy.harness.pass(std::move(next)))) == expected_sums(frame(1)));
}

TEST_CASE("downstream's refusal of the last frame is reported at the end", "[double]") {
  const GstFlowReturn refusal =
      GENERATE(GST_FLOW_NOT_LINKED, GST_FLOW_NOT_NEGOTIATED, GST_FLOW_NOT_SUPPORTED);
  const Busy busy(1);
  const auto refuse = [](GstPad*, GstPadProbeInfo* info, gpointer flow) {
    gst_buffer_unref(GST_PAD_PROBE_INFO_BUFFER(info));
    GST_PAD_PROBE_INFO_FLOW_RETURN(info) = static_cast<GstFlowReturn>(GPOINTER_TO_INT(flow));
    return GST_PAD_PROBE_HANDLED;
  };
  gst_pad_add_probe(busy.harness.raw()->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, refuse,
                    GINT_TO_POINTER(refusal), {});
  busy.send_and_release(gst_event_new_eos());
  CHECK(busy.harness.report().code == GST_STREAM_ERROR_FAILED);
}

TEST_CASE("frames in flight keep their settings, and skipped ones their place", "[double]") {
  const Busy busy(2);
  busy.harness.set("filters", "kv");
  busy.harness.set("every", "1000");
  CHECK(busy.harness.push(buffer_of(frame(2))) == GST_FLOW_OK);
  CHECK(gst_harness_buffers_in_queue(busy.harness.raw()) == 0);
  busy.driver->hold(false);
  for (guint i = 0; i < 2; ++i) {
    CHECK(sums_of(result_of(busy.harness.pull())) == expected_sums(frame(i)));
  }
  CHECK(gst_buffer_get_residual_meta(busy.harness.pull().get()) == nullptr);
}

TEST_CASE("the buffers that the element holds are declared", "[gpu]") {
  gpu();
  Harness harness("residual backend=cuda streams=5 ! residual backend=cuda streams=2");
  harness.expect(frame(0));
  guint min = 0;
  gst_query_parse_nth_allocation_pool(harness.allocation_query().get(), 0, {}, {}, &min, {});
  CHECK(min == 7);
}

TEST_CASE("a small pool keeps flowing after one branch of a tee has ended", "[gpu]") {
  gpu();
  const guint buffers = GENERATE(2, 4);
  Harness harness(
      "residual backend=cuda streams=8 ! tee name=t ! queue  "
      "t. ! queue name=branch ! residual backend=cuda streams=8 ! fakesink async=false "
      "enable-last-sample=false");
  harness.expect(frame(0));
  const auto pool = harness.take_pool(buffers);
  const Ref<GstElement> branch(gst_bin_get_by_name(GST_BIN(harness.get()), "branch"));
  const Ref<GstPad> inlet(gst_element_get_static_pad(branch.get(), "sink"));
  for (unsigned i = 0; i < 40; ++i) {
    if (i == 10) {
      REQUIRE(gst_pad_unlink(GST_PAD_PEER(inlet.get()), inlet.get()));
      REQUIRE(gst_pad_send_event(inlet.get(), gst_event_new_eos()));
    }
    REQUIRE(sums_of(result_of(harness.pass(buffer_from(pool.get(), frame(i))))) ==
            expected_sums(frame(i)));
  }
  CHECK(eventually([&] { return free_buffers(pool.get()) == buffers; }));
}

TEST_CASE("frames keep their geometry through changes of size, and old pools are freed", "[gpu]") {
  gpu();
  // The region stops fitting the first size, and then misses the third altogether.
  const Request request = {Bank(preset("kb")), {2, 2}, Rect{1400, 500, 100, 20}};
  const Picture pictures[] = {noise_picture("GRAY8", 1440, 1080),
                              noise_picture("GRAY8", 1920, 1080), noise_picture("GRAY8", 640, 480)};
  const std::optional<CudaDouble> driver =
      on_double() ? std::make_optional<CudaDouble>() : std::nullopt;
  // With more streams, how many of them ever allocate would depend on the timing.
  Harness harness(std::string("residual backend=cuda memory=mapped streams=") +
                  (driver ? "1" : "4"));
  harness.ask({pictures[0], request});

  std::vector<int> resources;
  for (int change = 0; change < 100; ++change) {
    harness.expect(pictures[change % 3]);
    for (int i = 0; change > 0 && i < 2; ++i) {
      const Picture& sent = pictures[(change - 1) % 3];
      const auto result = result_of(harness.pull());
      REQUIRE(info_of(result).width == sent.width);
      REQUIRE(sums_of(result) == expected_sums(sent, request));
    }
    if (driver) resources.push_back((*driver)->live_resources());
    const auto pool = harness.take_pool();
    for (int i = 0; i < 2; ++i) {
      REQUIRE(harness.push(buffer_from(pool.get(), pictures[change % 3])) == GST_FLOW_OK);
    }
  }
  if (driver) CHECK(resources.back() == resources[9]);
}

TEST_CASE("a kernel's fault is a CUDA error, and no frame leaves with wrong sums", "[double]") {
  const CudaDouble driver;
  Harness harness("residual backend=cuda");
  harness.measure(frame(0));
  driver->crash_next_kernel();
  CHECK(eventually([&] { return harness.push(buffer_of(frame(1))) == GST_FLOW_ERROR; }));
  CHECK(harness.report().is(GST_RESIDUAL_ERROR_CUDA));
  CHECK(gst_harness_buffers_in_queue(harness.raw()) == 0);
}
