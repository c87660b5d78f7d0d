// Faults that are planted to show that the tools which look for them can fail.

#include "stress/pipeline.hpp"
#include "support/catch.hpp"

using namespace residual::test;

namespace {

void run_with_probes(GstPadProbeCallback probe, gpointer data) {
  Pipeline pipeline(
      "tee name=tee ! queue ! residual name=a backend=cpu ! fakesink  "
      "tee. ! queue ! residual name=b backend=cpu ! fakesink",
      10);
  for (const char* name : {"a", "b"}) {
    const Ref<GstPad> pad(gst_element_get_static_pad(pipeline.element(name).get(), "src"));
    gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, probe, data, nullptr);
  }
  CHECK(pipeline.run().ended);
}

}  // namespace

TEST_CASE("buffers are leaked", "[.][planted-leak]") {
  const auto leak = [](GstPad*, GstPadProbeInfo* info, gpointer) {
    [[maybe_unused]] GstBuffer* copy = gst_buffer_copy(GST_PAD_PROBE_INFO_BUFFER(info));
    return GST_PAD_PROBE_OK;
  };
  run_with_probes(leak, nullptr);
}

TEST_CASE("two streaming threads count without a lock", "[.][planted-race]") {
  struct Shared {
    std::atomic<int> arrivals = 0;  ///< Makes the threads meet, without ordering them.
    int count = 0;
  } shared;
  const auto count = [](GstPad*, GstPadProbeInfo*, gpointer data) {
    auto& [arrivals, unguarded] = *static_cast<Shared*>(data);
    arrivals.fetch_add(1, std::memory_order_relaxed);
    while (arrivals.load(std::memory_order_relaxed) < 2) g_usleep(100);
    ++unguarded;
    return GST_PAD_PROBE_OK;
  };
  run_with_probes(count, &shared);
}

TEST_CASE("a counter overflows", "[.][planted-overflow]") {
  volatile int counter = G_MAXINT;
  counter = counter + 1;
}
