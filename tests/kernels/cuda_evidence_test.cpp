#include <deque>

#include "cuda/backend.hpp"
#include "cuda/gpu.hpp"
#include "cuda/launch.hpp"
#include "kernels/box_cases.hpp"
#include "kernels/driver_calls.hpp"
#include "kernels/placed_picture.hpp"
#include "residual/limits.hpp"
#include "support/gpu.hpp"
#include "support/green_context.hpp"

namespace residual::test {
namespace {

void check_random_sequences(const std::vector<Memory>& memories, unsigned rounds) {
  const Place place = placing_in(gpu(), memories);
  Session session({Session::Policy::Gpu});
  for (unsigned i = 0; i < rounds * pixel_formats().size(); ++i) {
    check_random_sequence(session, 10000 * static_cast<unsigned>(memories.back()) + i, place);
  }
}

Analysis camera_evidence() {
  return {{Bank(preset("camera")), {4, 3}},
          Pass::Sums,
          kAllExtras,
          shapes_of({rectangle({}, pixels(21), pixels(9))})};
}

TEST_CASE("Random sequences match the reference on every route", "[gpu]") {
  const Memory memory = GENERATE(Memory::Host, Memory::Mapped, Memory::Device, Memory::Surface);
  DYNAMIC_SECTION("memory " << static_cast<int>(memory)) {
    check_random_sequences({memory}, 3);
  }
}

TEST_CASE("A source's frames may change route from one to the next", "[gpu]") {
  check_random_sequences({Memory::Mapped, Memory::Surface, Memory::Device, Memory::Host}, 1);
}

TEST_CASE("Random sequences match the reference in unified memory", "[gpu][unified]") {
  check_random_sequences({Memory::Unified}, 1);
}

TEST_CASE("Random sequences match the reference on other kinds of GPU", "[double]") {
  const auto [model, memory] = GENERATE(std::pair(cuda_double::Model::Thor, Memory::Pageable),
                                        std::pair(cuda_double::Model::Discrete, Memory::Mapped));
  const CudaDouble driver(model);
  check_random_sequences({memory}, 1);
}

TEST_CASE("Thumbnail cells may cross tiles, patches and bands", "[gpu]") {
  const Place place = placing_in(gpu(), {GENERATE(Memory::Host, Memory::Mapped)});
  Session session({Session::Policy::Gpu});
  check_large_sequences(session, place);
}

TEST_CASE("No accumulator overflows when white turns to black in the largest patch", "[gpu]") {
  const auto device = gpu();
  tuning::Gpu sizes;
  sizes.small_evidence = sizes.usual_evidence = {4, 16, kMaxFrameSide, kMaxFrameSide, 256 << 10, 1};
  const cuda::Context context({device, static_cast<CUcontext>(device->context())});
  Session session(cuda::make_backend(context, device->info(), sizes), true, 1);

  // Stripes, and then their negative, give the largest change under taps of both signs.
  Picture first = noise_picture(GENERATE("GRAY8", "GRAY16_LE"), 500, 220);
  for (std::size_t i = 0; i < first.bytes.size(); ++i) {
    first.bytes[i] = i / first.stride % 2 == 0 ? 255 : 0;
  }
  Picture second = first;
  for (std::uint8_t& byte : second.bytes) byte = ~byte;
  std::vector<Filter> filters;
  for (const int tap : {32, 33, 64, 127, 16383}) {
    filters.push_back({std::to_string(tap), {{tap}, {-tap}}});
  }
  check_sequence(session, {first, second}, {{Bank(filters)}, Pass::Sums, kAllExtras}, false,
                 placing_in(device, {Memory::Device}));
}

TEST_CASE("Each frame of a batch is compared with its own source's last", "[gpu]") {
  const auto device = gpu();
  const Analysis analysis = camera_evidence();
  const char* format = GENERATE("NV12", "P010_10LE");
  Session session({Session::Policy::Gpu});
  std::map<SourceId, Picture> last;
  unsigned seed = 0;
  const unsigned sizes = GENERATE(1, 3);
  // Sources join late, and some come several times in a batch.
  for (const auto& sources :
       {std::vector<SourceId>{0, 1}, {1, 0, 2, 3}, {3, 2, 3, 1, 0}, {4, 4, 1, 4, 1, 2}}) {
    std::deque<Picture> pictures;
    std::deque<PlacedPicture> placed;
    Batch batch;
    for (const SourceId source : sources) {
      pictures.push_back(noise_picture(format, 304 - 100 * (source % sizes), 150, ++seed));
      batch.push_back(
          {placed.emplace_back(*device, pictures.back(), Memory::Device).view(), source});
    }
    std::vector<Outcome> outcomes;
    session.submit(batch, analysis);
    session.collect(outcomes);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      CAPTURE(seed, i);
      const bool known = last.count(sources[i]) > 0;
      const FrameView previous = (known ? last[sources[i]] : pictures[i]).view();
      require_equal(outcomes.at(i),
                    reference::analyse(pictures[i].view(), known ? &previous : nullptr, analysis));
      last[sources[i]] = pictures[i];
    }
  }
}

TEST_CASE("Sixteen sources' evidence takes one launch, and no allocation or copy", "[double]") {
  const CudaDouble driver;
  const PlacedPicture placed(*gpu(), noise_picture("NV12", 64, 48), Memory::Device);
  const Analysis analysis = camera_evidence();
  Batch batch;
  for (SourceId source = 0; source < 16; ++source) batch.push_back({placed.view(), source});
  const int resources = driver->live_resources();
  {
    Session session({Session::Policy::Gpu});
    std::vector<Outcome> outcomes;
    cuda_double::Calls calls;
    for (int round = 0; round < 3; ++round) {
      session.submit(batch, analysis);
      session.collect(outcomes);
      calls = take_calls_but_waiting(driver);
    }
    CHECK(calls == cuda_double::Calls{{"cuLaunchKernel", 1}});
  }
  CHECK(driver->live_resources() == resources);
}

TEST_CASE("After any CUDA call fails, results are right or a change is absent", "[double]") {
  const CudaDouble driver;
  const Analysis analysis = camera_evidence();
  const Picture pictures[] = {noise_picture("GRAY16_LE", 40, 30, 1),
                              noise_picture("GRAY16_LE", 40, 30, 2)};
  const FrameView views[] = {pictures[0].view(), pictures[1].view()};
  const int resources = driver->live_resources();
  int successes = 0;
  do {
    CAPTURE(successes);
    {
      driver->reset(cuda_double::Model::Orin);
      Session session({Session::Policy::Gpu});
      driver->fail("", successes++);
      std::vector<Outcome> outcomes;
      for (int i = 0; i < 4; ++i) try {
          SourceFrame frame = {views[i % 2]};
          frame.boxes = {{9, 5, 20, 20}};
          session.submit({frame}, analysis);
          session.collect(outcomes);
          const bool compared = !outcomes.at(0).evidence.changes.empty();
          CHECK((compared || i == 0 || driver->failed()));
          require_equal(outcomes[0],
                        expected_with_boxes(frame.view, compared ? &views[1 - i % 2] : nullptr,
                                            analysis, frame.boxes));
        } catch (const CudaError& error) {
          CHECK_THAT(error.what(), ContainsSubstring("CUDA_ERROR_UNKNOWN"));
        }
    }
    CHECK(driver->live_resources() == resources);
  } while (driver->failed());
  CHECK(successes > 30);
}

TEST_CASE("A green context is planned for as the small GPU that it is", "[gpu][large]") {
  const auto whole = gpu();
  const auto part = green_context(*whole, 8);
  if (!part) {
    WARN("this GPU or driver has no green contexts");
    return;
  }
  CHECK(part->info().multiprocessors >= 8);
  CHECK(part->info().multiprocessors <= 16);
  Session session(cuda::make_backend(*part), true, 2);
  check_large_sequences(session, placing_in(part, {Memory::Device}));
}

}  // namespace
}  // namespace residual::test
