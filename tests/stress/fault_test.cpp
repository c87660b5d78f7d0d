// Each CUDA call and each allocation fails in turn, in a short run of a real pipeline.

#include <iostream>
#include <utility>

#include "plugin/nvmm/surface.hpp"
#include "stress/failing_new.hpp"
#include "stress/pipeline.hpp"
#include "support/catch.hpp"

using namespace residual;
using namespace residual::test;
using Catch::Matchers::Equals;
using cuda_double::Model;

namespace {

/// More than the streams, so that each slot is used twice.
constexpr int kFrames = 4;

enum class Source { OfferedPool, OwnPool, NvmmArray, NvmmRows, NvmmPointer };

struct Route {
  std::string name;
  std::string properties;
  Source source = Source::OfferedPool;
  Model model = Model::Orin;
  const char* then = "";
};

auto gpu_routes() {
  return Catch::Generators::values<Route>({
      {"mapped", "backend=cuda"},
      {"mapped", "backend=auto memory=mapped"},
      {"unified", "backend=cuda memory=unified"},
      {"staged", "backend=cuda memory=staged"},
      {"staged", "backend=cuda", Source::OwnPool, Model::Discrete},
      {"staged", "backend=cuda", Source::OwnPool, Model::Orin, " ! residualimage backend=cuda"},
      {"pageable", "backend=cuda", Source::OfferedPool, Model::Thor},
      {"nvmm", "", Source::NvmmArray},
      {"nvmm", "nvmm-cache=false", Source::NvmmRows},
      {"nvmm", "", Source::NvmmPointer, Model::Discrete},
  });
}

std::vector<Surface> surfaces_for(Source source) {
  std::vector<Surface> all;
  for (int frame = 0; source >= Source::NvmmArray && frame < kFrames; ++frame) {
    all.emplace_back(picture_at(picture_key(0, frame)),
                     source == Source::NvmmArray ? NVBUF_LAYOUT_BLOCK_LINEAR : NVBUF_LAYOUT_PITCH,
                     source == Source::NvmmPointer ? NVBUF_MEM_CUDA_DEVICE : NVBUF_MEM_DEFAULT);
  }
  return all;
}

/// Puts a surface in each frame's place, and says so in the caps.
GstPadProbeReturn turn_into_nvmm(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer surfaces) {
  GstMiniObject* replacement = nullptr;
  if (GST_IS_BUFFER(info->data)) {
    GstBuffer* frame = GST_PAD_PROBE_INFO_BUFFER(info);
    const Surface& surface = static_cast<Surface*>(surfaces)[GST_BUFFER_OFFSET(frame) / kShapes];
    replacement = GST_MINI_OBJECT(surface.buffer().release());
    gst_buffer_copy_into(GST_BUFFER(replacement), frame, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  } else if (GST_EVENT_TYPE(info->data) == GST_EVENT_CAPS) {
    const Ref<GstCaps> caps(gst_caps_from_string(caps_for(picture_at(0), "memory:NVMM").c_str()));
    replacement = GST_MINI_OBJECT(gst_event_new_caps(caps.get()));
  }
  if (replacement != nullptr) {
    gst_mini_object_unref(GST_MINI_OBJECT(std::exchange(info->data, replacement)));
  }
  return GST_PAD_PROBE_OK;
}

enum class Outcome { Error, Fallback, Unharmed };

/// Runs of one pipeline, each of which is checked for wrong sums, lost frames and leaks.
class Trials {
 public:
  Trials(const Route& route, const std::string& elements)
      : route_(route), surfaces_(surfaces_for(route.source)), pipeline_(elements, kFrames) {
    if (route_.source == Source::OwnPool) pipeline_.use_two_buffers(false);
    if (!surfaces_.empty()) {
      const Ref<GstPad> pad(gst_element_get_static_pad(pipeline_.element("shape").get(), "src"));
      gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, turn_into_nvmm,
                        surfaces_.data(), nullptr);
    }
    // After this the audit has its references, and computes none while allocations fail.
    REQUIRE(run() == Outcome::Unharmed);
  }

  Outcome run() {
    const Audit& audit = pipeline_.audit();
    const guint64 all = audit.metas() + kFrames;
    const guint64 all_by_route = audit.metas_by(route_.name) + kFrames;
    const News news = pipeline_.run();
    CAPTURE(news.errors, news.infos);
    REQUIRE_THAT(audit.fault(), Equals(""));
    REQUIRE(audit.metas() == audit.buffers());
    REQUIRE(nvmm_stand_in::ledger().balanced());
    if (!news.errors.empty()) {
      REQUIRE_THAT(news.errors.front(), Catch::Matchers::StartsWith("residual"));
      return Outcome::Error;
    }
    REQUIRE(audit.metas() == all);
    if (audit.metas_by(route_.name) == all_by_route) return Outcome::Unharmed;
    REQUIRE_THAT(news.infos.at(0), ContainsSubstring("backend=cpu") && ContainsSubstring("failed"));
    return Outcome::Fallback;
  }

  /// Plans a failure after 0, 1, 2... successes, until `struck()` says that a run had no more.
  /// `struck()` must give the plan up. Returns how many failures did no harm.
  int sweep(const std::function<void(int)>& plan, const std::function<bool()>& struck) {
    const int earlier = tally_[Outcome::Unharmed];
    for (int successes = 0;; ++successes) {
      CAPTURE(successes);
      plan(successes);
      const Outcome outcome = run();
      if (!struck()) {
        // So the elements work again, after all those failures.
        REQUIRE(outcome == Outcome::Unharmed);
        return tally_[Outcome::Unharmed] - earlier;
      }
      ++tally_[outcome];
    }
  }

  void report(const char* failures) {
    std::cout << failures << ", " << route_.name << ": " << tally_[Outcome::Error] << " errors, "
              << tally_[Outcome::Fallback] << " fallbacks, " << tally_[Outcome::Unharmed]
              << " harmless\n";
    CHECK(tally_[Outcome::Error] > 0);
  }

 private:
  const Route route_;
  std::vector<Surface> surfaces_;
  Pipeline pipeline_;
  std::map<Outcome, int> tally_;
};

std::string elements_for(const Route& route) {
  return "residual streams=2 filters=kb grid=1x1 post-messages=true " + route.properties +
         route.then + " ! fakesink";
}

/// Whether a run may go on unharmed and unannounced after such a call has failed: it is part of
/// letting something go, or a look at a stream that is then waited for.
bool is_dispensable(const std::string& function) {
  return g_regex_match_simple("Destroy|Free|Unload|Release|Current|StreamQuery|StreamSynchronize",
                              function.c_str(), {}, {});
}

}  // namespace

TEST_CASE("whichever CUDA call fails, no sum is wrong and nothing leaks", "[double]") {
  const Route route = GENERATE(gpu_routes());
  CAPTURE(route.name, route.properties);
  const CudaDouble driver(route.model);
  register_nvmm_elements();
  Trials trials(route, elements_for(route));
  const int resources = driver->live_resources();
  const auto struck = [&] {
    REQUIRE(driver->live_resources() == resources);
    const bool failed = driver->failed();
    driver->reset(route.model);
    return failed;
  };

  driver->take_calls();
  trials.run();
  for (const auto& call : driver->take_calls()) {
    const std::string& function = call.first;
    CAPTURE(function);
    const int harmless = trials.sweep([&](int count) { driver->fail(function, count); }, struck);
    CHECK((harmless == 0 || is_dispensable(function)));
  }
  trials.report("CUDA calls");
}

TEST_CASE("whichever allocation fails on the GPU's routes, no sum is wrong", "[double]") {
  const Route route = GENERATE(gpu_routes());
  CAPTURE(route.name, route.properties);
  const CudaDouble driver(route.model);
  register_nvmm_elements();
  Trials trials(route, elements_for(route));
  const int resources = driver->live_resources();
  CHECK(trials.sweep(fail_allocation, allocation_failed) == 0);
  CHECK(driver->live_resources() == resources);
  trials.report("Allocations");
}

TEST_CASE("whichever allocation fails on the CPU, in any element, no sum is wrong") {
  register_nvmm_elements();
  Trials trials({"host", ""}, "residual backend=cpu grid=4x4 ! residualhealth learn=0.05 ! " +
                                  overlay_element() + " ! residualimage backend=cpu ! fakesink");
  CHECK(trials.sweep(fail_allocation, allocation_failed) == 0);
  trials.report("Allocations");
}
