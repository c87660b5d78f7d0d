// Runs many frames, and then many starts and stops. Every sum must be right, and nothing may grow.

#include <cstdio>

#include "stress/pipeline.hpp"
#include "stress/usage.hpp"

using namespace residual;
using namespace residual::test;

namespace {

/// Enough to use every slot of the GPU engine twice.
constexpr int kFramesPerCycle = 10;

/// Caches and pools may fill during the first of this many parts of a run.
constexpr int kParts = 10;

struct Options {
  int frames = 1'000'000;
  int cycles = 1'000;
  const char* memory = "host";
  const char* then = "residualhealth ! residualsink location=/dev/null";
};

Options parse_options(int argc, char** argv) {
  Options given;
  const GOptionEntry entries[] = {
      {"frames", 0, 0, G_OPTION_ARG_INT, &given.frames, "In one run (default: 1000000)", "N"},
      {"cycles", 0, 0, G_OPTION_ARG_INT, &given.cycles, "Starts and stops (default: 1000)", "N"},
      {"memory", 0, 0, G_OPTION_ARG_STRING, &given.memory,
       "The route: host (the CPU, and the default), mapped, staged or unified", "ROUTE"},
      {"then", 0, 0, G_OPTION_ARG_STRING, &given.then,
       "What follows residual (default: residualhealth and residualsink)", "ELEMENTS"},
      {}};
  g_autoptr(GOptionContext) context = g_option_context_new("- look for leaks and wrong sums");
  g_option_context_add_main_entries(context, entries, nullptr);
  g_autoptr(GError) error = nullptr;
  if (!g_option_context_parse(context, &argc, &argv, &error)) throw Error(error->message);
  if (std::min(given.frames, given.cycles) < kParts) {
    throw Error("--frames and --cycles must be at least " + std::to_string(kParts));
  }
  return given;
}

class Soak {
 public:
  explicit Soak(const Options& options)
      : options_(options),
        device_(g_str_equal(options.memory, "host") ? nullptr : cuda::open_device()),
        elements_("residual " +
                  (device_ ? "backend=cuda memory=" + std::string(options.memory) : "backend=cpu") +
                  " ! " + options.then) {
    std::printf("%s, on %s\n", elements_.c_str(),
                device_ ? device_->info().name.c_str() : "the CPU");
  }

  /// Compares the usage at a tenth of one long run with that at its last frame.
  bool run_frames() {
    Pipeline pipeline(elements_, options_.frames);
    const auto sample = [](GstPad*, GstPadProbeInfo*, gpointer data) {
      auto& self = *static_cast<Soak*>(data);
      if (++self.frames_sent_ == self.options_.frames / kParts) self.before_ = self.usage();
      if (self.frames_sent_ == self.options_.frames) self.after_ = self.usage();
      return GST_PAD_PROBE_OK;
    };
    const Ref<GstPad> source(gst_element_get_static_pad(pipeline.element("source").get(), "src"));
    gst_pad_add_probe(source.get(), GST_PAD_PROBE_TYPE_BUFFER, sample, this, nullptr);
    play(pipeline, options_.frames);
    return report(options_.frames, "frames");
  }

  /// Each pipeline is started twice, so both what a stop and what finalising must free is counted.
  bool run_cycles() {
    g_thread_pool_set_max_unused_threads(0);
    std::optional<Pipeline> pipeline;
    long threads = 0;
    for (int cycle = 1; cycle <= options_.cycles; ++cycle) {
      if (!pipeline) pipeline.emplace(elements_, kFramesPerCycle);
      pipeline->reshape(cycle % kShapes);
      play(*pipeline, kFramesPerCycle);
      const bool warm = cycle == options_.cycles / kParts;
      if (warm || cycle % 2 == 0) pipeline.reset();
      if (!warm) continue;
      before_ = idle_usage(G_MAXLONG);
      threads = count_threads();
    }
    pipeline.reset();
    after_ = idle_usage(threads);
    return report(options_.cycles, "cycles");
  }

 private:
  Usage usage() const { return measure_usage(device_.get()); }

  /// A stopped pipeline's threads linger for half a second, or longer on a busy machine.
  Usage idle_usage(long most_threads) const {
    g_usleep(G_USEC_PER_SEC);
    eventually([&] { return count_threads() <= most_threads; });
    return usage();
  }

  void play(Pipeline& pipeline, int frames) const {
    const Audit& audit = pipeline.audit();
    const guint64 goal = audit.metas_by(options_.memory) + frames;
    const News news = pipeline.run();
    if (!news.errors.empty()) throw Error(news.errors.front());
    if (!news.warnings.empty()) throw Error(news.warnings.front());
    if (!audit.fault().empty()) throw Error(audit.fault());
    if (audit.metas_by(options_.memory) != goal) {
      throw Error(std::string("not every frame was measured by the route ") + options_.memory);
    }
  }

  /// Returns whether the usage was flat.
  bool report(int count, const char* what) {
    std::printf("%d %s in %.1f s, every sum right\n", count, what,
                g_timer_elapsed(timer_.get(), nullptr));
    g_timer_start(timer_.get());
    bool flat = true;
    for (std::size_t i = 0; i < kResources.size(); ++i) {
      const bool grew = after_[i] - before_[i] > kResources[i].slack;
      std::printf("  %-12s %8ld after %d, %8ld after %d%s\n", kResources[i].name, before_[i],
                  count / kParts, after_[i], count, grew ? ": it grew" : "");
      flat &= !grew;
    }
    std::fflush(stdout);
    return flat;
  }

  const Options options_;
  /// Held throughout: destroying the context would free whatever had leaked in it.
  const std::shared_ptr<cuda::Device> device_;
  const std::string elements_;
  const std::shared_ptr<GTimer> timer_{g_timer_new(), g_timer_destroy};
  int frames_sent_ = 0;
  Usage before_ = {};
  Usage after_ = {};
};

}  // namespace

int main(int argc, char** argv) try {
  Soak soak(parse_options(argc, argv));
  const bool frames_flat = soak.run_frames();
  return soak.run_cycles() && frames_flat ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "soak: %s\n", error.what());
  return EXIT_FAILURE;
}
