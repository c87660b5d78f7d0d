// The rows for batches, boxes, evidence, a busy GPU and a small one.

#include "bench/sections.hpp"

#include <gio/gio.h>

#include <functional>
#include <random>

#include "bench/inference.hpp"
#include "cuda/backend.hpp"
#include "support/green_context.hpp"

namespace residual::bench {
namespace {

using namespace std::chrono_literals;

Analysis plain_camera() {
  return {named("camera", kDefaultGrid)};
}

Timing time_footage(cuda::Device* device, const Footage& footage, const Analysis& analysis) {
  Measurer measure(device, footage, analysis);
  return time_runs(kBudget, std::ref(measure));
}

/// This program again, keeping the GPU busy for as long as this lives.
class OtherProcess {
 public:
  OtherProcess() {
    const auto pipes =
        GSubprocessFlags(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
    process_.reset(g_subprocess_new(pipes, nullptr, "/proc/self/exe", kInferenceOnly, nullptr));
    char ready = 0;
    if (!process_ || g_input_stream_read(g_subprocess_get_stdout_pipe(process_.get()), &ready, 1,
                                         nullptr, nullptr) != 1) {
      throw Error("inference did not start in another process");
    }
  }

 private:
  static void end(GSubprocess* process) {
    g_output_stream_close(g_subprocess_get_stdin_pipe(process), nullptr, nullptr);
    g_subprocess_wait(process, nullptr, nullptr);
    g_object_unref(process);
  }

  std::unique_ptr<GSubprocess, decltype(&end)> process_{nullptr, end};
};

/// A frame of a batch: where its copies are, and its boxes.
struct Feed {
  const Frames* frames;
  std::vector<Rect> boxes = {};
};

void print_batch(const char* name, const Card& card, const std::vector<Feed>& feeds,
                 const Analysis& analysis) {
  Batch batch;
  for (const Feed& feed : feeds) {
    batch.emplace_back(SourceFrame{feed.frames->on_host(), static_cast<SourceId>(batch.size())})
        .boxes = feed.boxes;
  }
  std::vector<Outcome> expected;
  Session cpu({Session::Policy::Cpu});
  cpu.submit(batch, analysis);
  cpu.collect(expected);

  Session session(cuda::make_backend(*card.device), true, 1);
  std::vector<Outcome> outcomes;
  const auto measure = [&](std::size_t run) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Views& views = feeds[i].frames->views();
      batch[i].view = views[(run * batch.size() + i) % views.size()];
    }
    session.submit(batch, analysis);
    session.collect(outcomes);
  };
  measure(0);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (!(outcomes[i].sums == expected[i].sums) || outcomes[i].boxes != expected[i].boxes) {
      throw Error("a batch gave wrong sums");
    }
  }
  print(name, time_runs(kBudget, measure));
}

/// Anywhere in a 1080p frame.
std::vector<Rect> scattered_boxes(int count, int side) {
  std::minstd_rand random;
  std::vector<Rect> boxes(count);
  for (Rect& box : boxes) {
    box = {static_cast<int>(random() % (Shape().width - side)),
           static_cast<int>(random() % (Shape().height - side)), side, side};
  }
  return boxes;
}

}  // namespace

void batches() {
  const Card card;
  const Frames large(card.device.get(), kDevice, {});
  const Frames small(card.device.get(), kDevice, {"GRAY8", 1280, 720});
  std::vector<Feed> feeds(16, {&large});
  print_batch("camera 8x8, 16 device frames together", card, feeds, plain_camera());
  for (std::size_t i = 0; i < feeds.size(); i += 2) feeds[i] = {&small};
  print_batch("the same, with every other one 720p", card, feeds, plain_camera());
  print_batch("camera 8x8, 32 device frames together", card, {32, {&large}}, plain_camera());

  const std::vector<Rect> boxes = scattered_boxes(256, 96);
  Analysis no_region = plain_camera();
  no_region.request.grid = {};
  no_region.request.roi = Rect{};
  print_batch("256 boxes of 96x96, and their frame's sums", card, {{&large, boxes}},
              plain_camera());
  print_batch("256 boxes of 96x96, and an empty region", card, {{&large, boxes}}, no_region);
#ifdef RESIDUAL_HAVE_NPP
  print("NPP: 256 boxes of 96x96, no frame's sums",
        time_npp(card, large, no_region.request.bank, boxes));
#endif
  feeds.assign(16, {&large, scattered_boxes(16, 96)});
  print_batch("16 frames of 16 boxes, and the frames' sums", card, feeds, plain_camera());
  print_batch("16 frames of 16 boxes, and empty regions", card, feeds, no_region);
}

void evidence() {
  const Card card;
  const Footage footage(card.device.get(), kDevice);
  const auto print_row = [&](const char* name, const Analysis& analysis) {
    print(name, time_footage(card.device.get(), footage, analysis));
  };
  const Analysis all = all_evidence(kDefaultGrid);
  print_row("camera 8x8, sums only", plain_camera());
  print_row("camera 8x8, mask", {all.request, Pass::Sums, {}, all.ignore});
  print_row("camera 8x8, temporal", {all.request, Pass::Sums, {true, false, false}});
  print_row("camera 8x8, histogram", {all.request, Pass::Sums, {false, true, false}});
  print_row("camera 8x8, thumbnail", {all.request, Pass::Sums, {false, false, true}});
  print_row("camera 8x8, all evidence", all);
#ifdef RESIDUAL_HAVE_NPP
  print("NPP: camera 1x1, all evidence", time_npp_evidence(card, footage));
#endif
}

void cpu_evidence() {
  const Footage footage(nullptr, kHost);
  print("camera 8x8, sums only, on the CPU", time_footage(nullptr, footage, plain_camera()));
  print("camera 8x8, all evidence, on the CPU",
        time_footage(nullptr, footage, all_evidence(kDefaultGrid)));
#ifdef RESIDUAL_HAVE_OPENCV
  print("OpenCV: camera 1x1, all evidence", time_opencv_evidence(footage));
#endif
}

void busy() {
  const Card card;
  const Footage footage(card.device.get(), kDevice);
  const auto empty = empty_kernel(card);
  Measurer plain(card.device.get(), footage, plain_camera());
  Measurer all(card.device.get(), footage, all_evidence(kDefaultGrid));
  const auto print_rows = [&](const std::string& where) {
    print("floor: empty kernel, " + where, time_spaced(3 * kBudget, empty));
    print("camera 8x8, " + where, time_spaced(3 * kBudget, std::ref(plain)));
    print("all evidence, " + where, time_spaced(3 * kBudget, std::ref(all)));
  };
  {
    const auto inference = start_inference(*card.device);
    print_rows("beside inference");
    for (auto [name, measure] : {std::pair{"camera 8x8", &plain}, {"all evidence", &all}}) {
      std::printf("%-46s %10.2f %% of inference\n", (name + std::string(", 30 frames/s")).c_str(),
                  100 * cost_to(*inference, kCameraFps, 1s, std::ref(*measure)));
    }
  }
  const OtherProcess other;
  print_rows("inference in another process");
}

int run_inference_only() {
  const auto device = cuda::open_device();
  const auto inference = start_inference(*device);
  std::puts("busy");
  std::fflush(stdout);
  std::getchar();
  return 0;
}

void small_gpu() {
  const Card card;
  const Footage footage(card.device.get(), kDevice);
  for (const int multiprocessors : {8, 16}) {
    const auto part = test::green_context(*card.device, multiprocessors);
    if (!part) return static_cast<void>(std::puts("this GPU or driver has no green contexts"));
    const std::string size =
        ", " + std::to_string(part->info().multiprocessors) + " multiprocessors";
    print("camera 8x8" + size, time_footage(part.get(), footage, plain_camera()));
    print("all evidence" + size, time_footage(part.get(), footage, all_evidence(kDefaultGrid)));
  }
}

}  // namespace residual::bench
