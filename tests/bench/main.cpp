// Times the product beside its peers and the hardware's floors, and prints one table.
// Arguments name the sections to run; with none, all run.

#include <algorithm>
#include <cstdio>
#include <deque>
#include <thread>

#include "bench/element.hpp"
#include "bench/peers.hpp"
#include "bench/sections.hpp"
#include "kernels/placed_picture.hpp"
#include "residual/limits.hpp"

namespace residual::bench {
namespace {

using namespace std::chrono_literals;

/// A launch takes longer than a 1080p frame does, so kernel rates are taken on 8x8 frames at once.
constexpr int kMosaicSide = 8;

/// Taps from -largest to largest, with no symmetry and no zero to exploit.
Request custom(int side, int largest) {
  Filter::Matrix taps(side);
  for (int i = 0; i < side * side; ++i) {
    taps[i / side].push_back((i % 2 == 0 ? 1 : -1) * (largest - i * i * 7 % 11 * largest / 11));
  }
  return {Bank({{"custom", taps}})};
}

double pixels_of(const FrameView& frame) {
  return 1.0 * frame.width * frame.height;
}

void print_rate(const std::string& name, Engine& engine, const Frames& frames,
                const Request& request) {
  frames.verify(engine, request);
  print(name, time_streamed(engine, frames.views(), request, kBudget), pixels_of(frames.on_host()));
}

void latency() {
  const Card card;
  const auto engine = card.device->make_engine(cuda::kDefaultStreams);
  const Frames frames(card.device.get(), kDevice, {});
  print("floor: empty kernel to polled flag", time_runs(kBudget, empty_kernel(card)));
  for (const char* filters : {"kv", "srm30"}) {
    print_latency(std::string(filters) + ", device frame", *engine, frames, named(filters));
#ifdef RESIDUAL_HAVE_NPP
    print(std::string("NPP: ") + filters, time_npp(card, frames, named(filters).bank));
#endif
  }
  print_latency("camera 1x1, device frame", *engine, frames, named("camera"));
  print_latency("camera 8x8, device frame", *engine, frames, named("camera", kDefaultGrid));
  print_latency("custom side 5, taps to 1000, device frame", *engine, frames, custom(5, 1000));
  print_latency("kv, 1917x1079", *engine, {card.device.get(), kDevice, {"GRAY8", 1917, 1079}},
                named("kv"));
  print_latency("kv, 8K", *engine, {card.device.get(), kDevice, {"GRAY8", 7680, 4320}},
                named("kv"));
}

void rates() {
  const Card card;
  const auto engine = card.device->make_engine(cuda::kDefaultStreams);
  const Shape mosaic = {"GRAY8", kMosaicSide * Shape().width, kMosaicSide * Shape().height};
  const Grid frame_each = {kMosaicSide, kMosaicSide};
  const Grid default_each = {kMosaicSide * kDefaultGrid.cols, kMosaicSide * kDefaultGrid.rows};
  const auto tiled = [&](Request request) {
    request.grid = frame_each;
    return request;
  };
  const auto on_device = [&](const Shape& shape) {
    return Frames(card.device.get(), kDevice, shape, engine->depth() + 1);
  };

  const Frames frames = on_device(mosaic);
  const double pixels = pixels_of(frames.on_host());
  print("floor: read device memory", time_plain_read(card, frames), pixels);
  for (const char* filters : {"kb", "kv", "camera"}) {
    print_rate(std::string(filters) + " 1x1", *engine, frames, named(filters, frame_each));
    print_rate(std::string(filters) + " 8x8", *engine, frames, named(filters, default_each));
  }
  for (const int side : {3, 5}) {
    for (const int largest : {4, 127, 1000}) {
      print_rate("custom side " + std::to_string(side) + ", taps to " + std::to_string(largest),
                 *engine, frames, tiled(custom(side, largest)));
    }
  }
  for (const int side : {7, kMaxFilterSide}) {
    print_rate("custom side " + std::to_string(side) + ", taps to 127", *engine, frames,
               tiled(custom(side, 127)));
  }

  const auto print_both = [&](const std::string& name, const Frames& other,
                              std::optional<Rect> roi) {
    for (const char* filters : {"kb", "kv"}) {
      print_rate(filters + name, *engine, other, {named(filters).bank, frame_each, roi});
    }
  };
  print_both(", unaligned region", frames, Rect{3, 1, mosaic.width - 4, mosaic.height - 1});
  print_both(", odd width and stride", on_device({"GRAY8", mosaic.width - 1, mosaic.height}), {});
  for (const char* format : {"YUY2", "rggb", "GRAY16_LE", "rggb12le", "RGB", "BGRx"}) {
    print_both(std::string(", ") + format, on_device({format, mosaic.width, mosaic.height}), {});
  }

  const test::Picture picture = test::noise_picture("GRAY8", mosaic.width, mosaic.height);
  std::deque<test::PlacedPicture> arrays;
  Views views;
  for (int i = 0; i <= engine->depth(); ++i) {
    views.push_back(arrays.emplace_back(*card.device, picture, Memory::Surface).view());
  }
  for (const char* filters : {"kb", "kv"}) {
    const Request request = named(filters, frame_each);
    if (!(engine->sums(views[0], request).filters ==
          make_cpu_engine()->sums(picture.view(), request).filters)) {
      throw Error("wrong sums from a CUDA array");
    }
    print(std::string(filters) + ", block-linear", time_streamed(*engine, views, request, kBudget),
          pixels);
  }
}

void transfers() {
  const Card card;
  const auto engine = card.device->make_engine(cuda::kDefaultStreams);
  const Frames mapped(card.device.get(), kMapped, {});
  const double pixels = pixels_of(mapped.on_host());
  print("floor: read mapped memory", time_plain_read(card, mapped), pixels);
  print_rate("kv, mapped, streamed", *engine, mapped, named("kv"));
  print_rate("kv, mapped, 8 streams", *card.device->make_engine(8), mapped, named("kv"));
  print_rate("camera 8x8, mapped, streamed", *engine, mapped, named("camera", kDefaultGrid));
  print_latency("kv, one mapped frame", *engine, mapped, named("kv"));

  const Frames pinned(card.device.get(), kStagedPinned, {});
  print("floor: pinned copy", time_pinned_copy(card, pinned), pixels);
  print_rate("kv, pinned and staged, streamed", *engine, pinned, named("kv"));
  print_latency("kv, one pinned frame, staged", *engine, pinned, named("kv"));

  const Frames pageable(card.device.get(), kStaged, {});
  print_latency("kv, one pageable frame, staged", *engine, pageable, named("kv"));
  print("naive port: kv", time_naive_port(card, pageable, preset("kv").front()));
}

void cpu() {
  const Frames frames(nullptr, kHost, {});
  const auto print_element = [&](const std::string& name, const char* filters, Grid grid) {
    Element element(kHost, filters, grid, frames, frames.views().size());
    print(name, time_runs(kBudget, [&](std::size_t run) { element.measure(run); }));
  };
  const auto engine = make_cpu_engine();
  std::printf("instruction set: %s\n", engine->name().c_str());
  for (const std::string filter : {"kb", "kv"}) {
    print_element(filter + ", whole element", filter.c_str(), {});
#ifdef RESIDUAL_HAVE_OPENCV
    print("OpenCV: " + filter, time_opencv(frames, preset(filter).front()));
#endif
    print("plain loop: " + filter, time_plain_loop(frames, preset(filter).front()));
  }
  print_element("camera 1x1, whole element", "camera", {});
  print_element("camera 8x8, whole element", "camera", kDefaultGrid);
  cpu_evidence();
  for (const int side : {3, 5}) {
    for (const int largest : {4, 127, 1000}) {
      print_latency("custom side " + std::to_string(side) + ", taps to " + std::to_string(largest),
                    *engine, frames, custom(side, largest));
    }
  }
  for (const Shape& shape :
       {Shape{"GRAY8", 1917, 1079}, {"GRAY8", 7680, 4320}, {"YUY2"}, {"rggb"}, {"GRAY16_LE"}}) {
    const Frames other(nullptr, kHost, shape);
    for (const char* filter : {"kb", "kv"}) {
      print_latency(std::string(filter) + ", " + shape.format + " " + std::to_string(shape.width) +
                        "x" + std::to_string(shape.height),
                    *engine, other, named(filter));
    }
  }
}

/// Free-running cameras, whose frames arrive evenly spread over a frame period.
Timing time_cameras(const Frames& frames, int cameras) {
  constexpr int kFrames = 150;
  constexpr int kWarmUp = 10;
  const std::chrono::duration<double> period(1 / kCameraFps);
  std::deque<Element> elements;
  for (int i = 0; i < cameras; ++i)
    elements.emplace_back(kMapped, "camera", kDefaultGrid, frames, 4);

  std::vector<double> samples(cameras * kFrames);
  std::vector<std::thread> threads;
  threads.reserve(cameras);
  const auto start = Clock::now() + period;
  for (int i = 0; i < cameras; ++i) {
    threads.emplace_back([&, i] {
      for (int run = 0; run < kWarmUp + kFrames; ++run) {
        std::this_thread::sleep_until(start + (run + 1.0 * i / cameras) * period);
        const auto pushed = Clock::now();
        elements[i].measure(run);
        if (run >= kWarmUp)
          samples[i * kFrames + run - kWarmUp] = microseconds(Clock::now() - pushed);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  return Timing::of(samples);
}

/// What the driver no longer has free once a staged camera, the costliest kind, uses every slot.
void print_device_memory(const Card& card) {
  const auto free_bytes = [] {
    std::size_t available = 0;
    std::size_t total = 0;
    const auto query =
        reinterpret_cast<decltype(&cuMemGetInfo)>(cuda::find_function("cuMemGetInfo_v2"));
    cuda::check(query(&available, &total), "cuMemGetInfo");
    return available;
  };
  const Frames frames(card.device.get(), kStaged, {});
  const std::size_t before = free_bytes();
  const auto engine = card.device->make_engine(cuda::kDefaultStreams);
  time_streamed(*engine, frames.views(), named("camera", kDefaultGrid), kBudget / 10);
  std::printf("%-46s %10.2f MiB\n", "device memory for one staged camera",
              (before - free_bytes()) / 1048576.0);
}

void element() {
  const Card card;
  const Frames frames(card.device.get(), kMapped, {});
  print_latency("camera 8x8, mapped: engine", *card.device->make_engine(cuda::kDefaultStreams),
                frames, named("camera", kDefaultGrid));
  {
    Element one(kMapped, "camera", kDefaultGrid, frames, frames.views().size());
    const auto measure = [&](std::size_t run) { one.measure(run); };
    print("camera 8x8, mapped: element", time_runs(kBudget, measure));
    std::printf("%-46s %10.2f %% of a core\n", "the element at 30 frames/s",
                100 * cpu_share(kCameraFps, 3s, measure));
    std::printf("%-46s %10.2f %% of a core\n", "floor: waking 30 times a second",
                100 * cpu_share(kCameraFps, 3s, [](std::size_t) {}));
  }
  print("16 cameras at 30 frames/s", time_cameras(frames, 16));
  print_device_memory(card);
}

int run(const std::vector<std::string>& wanted) {
  if (wanted == std::vector<std::string>{kInferenceOnly}) return run_inference_only();
  const std::pair<std::string, void (*)()> sections[] = {
      {"latency", latency},  {"batches", batches},
      {"rates", rates},      {"transfers", transfers},
      {"element", element},  {"evidence", evidence},
      {"busy", busy},        {"small", small_gpu},
      {"srm", srm_features}, {"cpu", cpu}};
  for (const std::string& name : wanted) {
    const auto has_name = [&](const auto& section) { return section.first == name; };
    if (std::none_of(std::begin(sections), std::end(sections), has_name)) {
      std::string message = "the sections are ";
      for (const auto& section : sections) message.append(section.first).append(", ");
      throw Error(message.append("not ").append(name));
    }
  }
  // Held to the end, so that the context is made once.
  const auto device = wanted == std::vector<std::string>{"cpu"} ? nullptr : cuda::open_device();
  if (device) std::printf("%s\n", device->info().name.c_str());
  for (const auto& [name, section] : sections) {
    if (!wanted.empty() && std::count(wanted.begin(), wanted.end(), name) == 0) continue;
    std::printf("\n== %s\n", name.c_str());
    section();
  }
  return 0;
}

}  // namespace
}  // namespace residual::bench

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  try {
    return residual::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "peer-bench: %s\n", error.what());
    return 1;
  }
}
