#include <atomic>
#include <deque>
#include <thread>

#include "kernels/box_cases.hpp"
#include "kernels/placed_picture.hpp"
#include "residual/reference.hpp"
#include "support/catch.hpp"
#include "support/gpu.hpp"

namespace residual::test {
namespace {

using namespace std::chrono_literals;

Request camera() {
  return {Bank(preset("camera")), {4, 3}};
}

TEST_CASE("Frames in flight keep their own taps and come out in order", "[gpu]") {
  const auto device = gpu();
  const auto engine = device->make_engine(GENERATE(1, 4));
  std::vector<Case> cases;
  std::vector<PlacedPicture> placed;
  cases.reserve(40);
  for (unsigned seed = 0; seed < 40; ++seed) {
    cases.push_back(random_case(seed));
    placed.emplace_back(*device, cases.back().picture,
                        seed % 2 == 0 ? Memory::Mapped : Memory::Host);
  }

  std::vector<FrameSums> results(cases.size());
  std::atomic<int> queued = 0;
  std::thread collector([&] {
    for (FrameSums& result : results) {
      while (queued == 0) std::this_thread::yield();
      engine->collect(result);
      --queued;
    }
  });
  for (std::size_t i = 0; i < cases.size(); ++i) {
    while (queued == engine->depth()) std::this_thread::yield();
    engine->submit(placed[i].view(), cases[i].request);
    ++queued;
  }
  collector.join();

  for (std::size_t i = 0; i < cases.size(); ++i) {
    CHECK(results[i].filters == reference::sums(cases[i].picture.view(), cases[i].request).filters);
  }
}

TEST_CASE("An old frame's sums never pass for a new one's when the stamps start again",
          "[gpu][large]") {
  const auto device = gpu();
  const auto engine = device->make_engine(1);
  const Picture pictures[] = {noise_picture("GRAY8", 32, 32, 1), noise_picture("GRAY8", 32, 32, 2)};
  const PlacedPicture first(*device, pictures[0], Memory::Device);
  const PlacedPicture second(*device, pictures[1], Memory::Device);
  const Request tiled = camera();
  const Request whole = {tiled.bank};
  engine->sums(first.view(), tiled);
  for (int i = 1; i < UINT16_MAX; ++i) engine->sums(first.view(), whole);
  CHECK(engine->sums(second.view(), tiled).filters ==
        reference::sums(pictures[1].view(), tiled).filters);
}

TEST_CASE("Only a staged frame counts copied bytes, and only its region", "[gpu]") {
  const auto device = gpu();
  const auto engine = device->make_engine(1);
  const Picture picture = noise_picture("YUY2", 64, 48);
  Request request = camera();
  request.roi = Rect{2, 4, 30, 20};
  CHECK(engine->sums(picture.view(), request).copied_bytes == 30 * 2 * 20);
  CHECK(
      engine->sums(PlacedPicture(*device, picture, Memory::Mapped).view(), request).copied_bytes ==
      0);
}

TEST_CASE("Misuse is refused by name, and the engine goes on", "[gpu]") {
  const auto device = gpu();
  CHECK_THROWS_WITH(cuda::open_device(99), ContainsSubstring("no CUDA device 99"));
  CHECK_THROWS_WITH(device->make_engine(17), ContainsSubstring("from 1 to 16"));

  const auto engine = device->make_engine(1);
  const Picture picture = noise_picture("GRAY8", 64, 48);
  FrameSums sums;
  CHECK_THROWS_WITH(engine->collect(sums), ContainsSubstring("empty"));
  CHECK_THROWS_WITH(engine->submit(picture.view(), {camera().bank, {0, 1}}),
                    ContainsSubstring("grid"));
  engine->submit(picture.view(), camera());
  CHECK_THROWS_WITH(engine->submit(picture.view(), camera()), ContainsSubstring("full"));
  engine->collect(sums);
  CHECK(sums.filters == reference::sums(picture.view(), camera()).filters);
}

TEST_CASE("A steady-state frame allocates nothing and copies nothing back", "[double]") {
  const CudaDouble driver;
  const auto device = gpu();
  const auto engine = device->make_engine(cuda::kDefaultStreams);
  const Memory memory = GENERATE(Memory::Host, Memory::Mapped, Memory::Unified, Memory::Device);
  const Picture picture = noise_picture("NV12", 160, 120);
  std::deque<PlacedPicture> placed;
  for (int i = 0; i < engine->depth(); ++i) placed.emplace_back(*device, picture, memory);
  const Request request = camera();
  // Frames that come one at a time share a slot, so they are steady from the second.
  const int in_flight = GENERATE(1, cuda::kDefaultStreams);
  const auto run = [&](int frames) {
    FrameSums sums;
    for (int done = 0; done < frames; done += in_flight) {
      for (int i = 0; i < in_flight; ++i) engine->submit(placed[i].view(), request);
      for (int i = 0; i < in_flight; ++i) engine->collect(sums);
    }
  };
  driver->take_calls();
  run(in_flight);
  CHECK(driver->take_calls()["cuMemAlloc"] > 0);

  constexpr int kFrames = 3 * cuda::kDefaultStreams;
  run(kFrames);
  cuda_double::Calls calls = driver->take_calls();
  // The double has no device-wide wait, and aborts on the default stream.
  for (const char* waiting :
       {"cuCtxPushCurrent", "cuCtxPopCurrent", "cuEventRecord", "cuEventSynchronize"}) {
    calls.erase(waiting);
  }
  const std::map<Memory, cuda_double::Calls> besides_launches = {
      {Memory::Host, {{"cuMemcpy2DAsync", kFrames}, {"cuStreamWaitEvent", kFrames}}},
      {Memory::Mapped, {{"cuMemHostGetDevicePointer", kFrames}}},
      {Memory::Unified,
       {{"cuMemGetAddressRange", kFrames}, {"cuStreamAttachMemAsync", 2 * kFrames}}},
      {Memory::Device, {}}};
  cuda_double::Calls expected = besides_launches.at(memory);
  expected["cuLaunchKernel"] = kFrames;
  CHECK(calls == expected);
}

TEST_CASE("A large staged frame takes a launch for each band", "[double]") {
  const CudaDouble driver;
  gpu()->make_engine(1)->sums(noise_picture("GRAY8", 1280, 720).view(), camera());
  cuda_double::Calls calls = driver->take_calls();
  CHECK(calls["cuMemcpy2DAsync"] > 1);
  CHECK(calls["cuLaunchKernel"] == calls["cuMemcpy2DAsync"]);
}

TEST_CASE("Submitting does not wait, and other unified frames stay with the host", "[double]") {
  const CudaDouble driver;
  const auto device = gpu();
  const auto engine = device->make_engine(2);
  const Picture picture = noise_picture("GRAY8", 64, 48);
  const FrameSums expected = reference::sums(picture.view(), camera());

  driver->hold(true);
  const PlacedPicture first(*device, picture, Memory::Unified);
  engine->submit(first.view(), camera());
  const PlacedPicture second(*device, picture, Memory::Unified);
  engine->submit(second.view(), camera());
  CHECK_FALSE(engine->poll(1ms));

  driver->hold(false);
  for (const PlacedPicture* placed : {&first, &second}) {
    FrameSums sums;
    engine->collect(sums);
    CHECK(sums.filters == expected.filters);
    CHECK(reference::sums(placed->view(), camera()).filters == expected.filters);
  }
}

TEST_CASE("A frame is read only after its producer has written it", "[double]") {
  const CudaDouble driver;
  const auto device = gpu();
  const Picture picture = noise_picture("GRAY8", 64, 48);
  const auto memory = device->allocate(Memory::Device, picture.bytes.size());
  const cuda::Context context({memory, static_cast<CUcontext>(device->context())});
  const cuda::Context::Current current(context);
  const cuda::Stream producer = context.make_stream();
  Session session({Session::Policy::Gpu});
  const Analysis analysis = {camera()};
  SourceFrame frame = {picture.view(memory.get(), Memory::Device)};
  frame.boxes = {{3, 4, 20, 30}};
  std::vector<Outcome> outcomes;
  session.submit({frame}, analysis);
  session.collect(outcomes);

  frame.view.producer_stream = producer.get();
  RESIDUAL_CUDA(cuMemcpyHtoDAsync, cuda::device_address(memory.get()), picture.bytes.data(),
                picture.bytes.size(), producer.get());
  session.submit({frame}, analysis);
  session.collect(outcomes);
  require_equal(outcomes.at(0),
                expected_with_boxes(picture.view(), nullptr, analysis, frame.boxes));
}

TEST_CASE("A kernel that faults is an error, not a hang or a sum", "[double]") {
  const CudaDouble driver;
  const auto engine = gpu()->make_engine(1);
  const Picture picture = noise_picture("GRAY8", 64, 48);
  driver->hold(true);
  driver->crash_next_kernel();
  engine->submit(picture.view(), camera());
  driver->hold(false);
  while (!engine->poll(10us)) std::this_thread::yield();
  FrameSums sums;
  CHECK_THROWS_WITH(engine->collect(sums), ContainsSubstring("CUDA_ERROR_ILLEGAL_ADDRESS"));
}

TEST_CASE("Each CUDA call can fail without a leak or a later wrong sum", "[double]") {
  const CudaDouble driver;
  const Memory memory = GENERATE(Memory::Host, Memory::Mapped, Memory::Unified);
  const Picture picture = noise_picture("GRAY8", 1000, memory == Memory::Host ? 720 : 20);
  const Request request = camera();
  const FrameSums expected = make_cpu_engine()->sums(picture.view(), request);
  const int resources = driver->live_resources();

  int successes = 0;
  do {
    CAPTURE(successes);
    driver->fail("", successes++);
    try {
      const auto device = cuda::open_device();
      const PlacedPicture placed(*device, picture, memory);
      const auto engine = device->make_engine(1);
      FrameSums sums;
      try {
        sums = engine->sums(placed.view(), request);
      } catch (const CudaError&) {
        // The host has the frame back, and the engine is fit for the next.
        CHECK(make_cpu_engine()->sums(placed.view(), request).filters == expected.filters);
        sums = engine->sums(placed.view(), request);
      }
      CHECK(sums.filters == expected.filters);
    } catch (const CudaError& error) {
      CHECK_THAT(error.what(), ContainsSubstring("CUDA_ERROR_UNKNOWN"));
    }
    CHECK(driver->live_resources() == resources);
  } while (driver->failed());
  CHECK(successes > 20);
}

}  // namespace
}  // namespace residual::test
