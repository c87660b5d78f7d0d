#include "session/session.hpp"

#include <deque>

#include "kernels/placed_picture.hpp"
#include "residual/reference.hpp"
#include "support/catch.hpp"
#include "support/gpu.hpp"

namespace residual::test {
namespace {

using Policy = Session::Policy;

Analysis camera_sums() {
  return {{Bank(preset("camera")), {8, 8}}};
}

TEST_CASE("Each frame of a mixed batch gets its own outcome, from either pass", "[gpu]") {
  const auto device = gpu();
  const Policy policy = GENERATE(Policy::Cpu, Policy::Gpu);
  Session session({policy});
  std::vector<Outcome> outcomes;
  for (unsigned seed = 0; seed < 12; ++seed) {
    const Request request = random_case(seed).request;
    std::deque<Picture> pictures;
    std::deque<PlacedPicture> placed;
    Batch batch;
    // Frames that are alike make a set, and 19 is more than one set takes.
    for (unsigned i = 0; i < 2 * seed + 1; ++i) {
      const unsigned run = seed == 9 ? 0 : i / 3;
      const char* format = std::array{"GRAY8", "P010_10LE", "RGB"}[(seed + run) % 3];
      const Memory memory = policy == Policy::Cpu
                                ? Memory::Host
                                : std::array{Memory::Host, Memory::Device, Memory::Mapped,
                                             Memory::Surface}[(seed + run) % 4];
      pictures.push_back(noise_picture(format, 40 + 7 * run, 30 + run, i));
      batch.push_back({placed.emplace_back(*device, pictures.back(), memory).view(), i});
    }
    session.submit(batch, {request});
    session.collect(outcomes);
    session.submit(batch, {{Bank({request.bank.filters().back()}), {}, request.roi}, Pass::Matrix});
    session.collect(outcomes);

    REQUIRE(outcomes.size() == batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      CAPTURE(seed, i);
      const FrameView frame = pictures[i].view();
      REQUIRE(outcomes[i].sums == reference::sums(frame, request).filters);
      REQUIRE((outcomes[i].matrix.values ==
               reference::residual(frame, request.bank.filters().back(), request.roi).values));
    }
  }
}

TEST_CASE("Up to four sets of sixteen alike frames take one launch, in any order", "[double]") {
  struct Mix {
    int frames;
    int sizes;
    int launches;
  };
  const Mix mix =
      GENERATE(Mix{16, 1, 1}, Mix{64, 1, 1}, Mix{65, 1, 2}, Mix{20, 4, 1}, Mix{10, 5, 2});
  const CudaDouble driver;
  std::deque<Picture> pictures;
  std::deque<PlacedPicture> placed;
  for (int i = 0; i < mix.sizes; ++i) {
    pictures.push_back(noise_picture(i % 2 == 0 ? "NV12" : "RGBA", 24 + 90 * i, 30 - 5 * i));
    placed.emplace_back(*gpu(), pictures.back(), Memory::Device);
  }
  Batch batch;
  for (int i = 0; i < mix.frames; ++i) batch.push_back({placed[i % mix.sizes].view()});
  const Request request = {Bank(preset("camera"))};
  Session session({Policy::Gpu});
  session.submit(batch, {request});
  CAPTURE(mix.frames, mix.sizes);
  CHECK(driver->take_calls()["cuLaunchKernel"] == mix.launches);
  std::vector<Outcome> outcomes;
  session.collect(outcomes);
  for (int i = 0; i < mix.frames; ++i) {
    CHECK(outcomes.at(i).sums == reference::sums(pictures[i % mix.sizes].view(), request).filters);
  }
}

TEST_CASE("Outcomes keep their order when the CPU overtakes the GPU", "[double]") {
  const CudaDouble driver;
  const Picture pictures[] = {noise_picture("GRAY8", 640, 360), noise_picture("GRAY8", 32, 18)};
  const Analysis analysis = camera_sums();
  Session session({Policy::Faster});
  CHECK(session.place({{pictures[0].view()}}, analysis).on_gpu);
  CHECK_FALSE(session.place({{pictures[1].view()}}, analysis).on_gpu);
  CHECK(session.place({{pictures[1].view(), 0, session.device()}}, analysis).on_gpu);

  driver->hold(true);
  for (const Picture& picture : pictures) session.submit({{picture.view()}}, analysis);
  CHECK_FALSE(session.poll({}));
  driver->hold(false);
  std::vector<Outcome> outcomes;
  for (const Picture& picture : pictures) {
    session.collect(outcomes);
    CHECK(outcomes.at(0).sums == reference::sums(picture.view(), analysis.request).filters);
  }
}

}  // namespace
}  // namespace residual::test
