#include "cuda/gpu.hpp"
#include "kernels/box_cases.hpp"
#include "kernels/driver_calls.hpp"
#include "kernels/placed_picture.hpp"
#include "support/gpu.hpp"

namespace residual::test {
namespace {

void check_boxes_in(const std::vector<Memory>& memories) {
  const Place place = placing_in(gpu(), memories);
  Session session({Session::Policy::Gpu});
  for (unsigned i = 0; i < pixel_formats().size(); ++i) {
    check_random_boxes(session, 1000 * static_cast<unsigned>(memories.back()) + i, place);
  }
}

TEST_CASE("Boxes match the reference on every route", "[gpu]") {
  check_boxes_in({Memory::Device});
  check_boxes_in({Memory::Surface, Memory::Host, Memory::Mapped, Memory::Host});
}

TEST_CASE("Boxes match the reference in unified memory", "[gpu][unified]") {
  check_boxes_in({Memory::Unified});
}

TEST_CASE("A box may have many patches", "[gpu]") {
  const Place place = placing_in(gpu(), {Memory::Host, Memory::Device});
  Session session({Session::Policy::Gpu});
  check_large_boxes(session, place);
}

TEST_CASE("A block takes several patches if the boxes have very many", "[gpu]") {
  const auto device = gpu();
  tuning::Gpu sizes;
  sizes.boxes = {2, 3, 96, 96, 44 << 10, 1};  // Patches of 93x64.
  const cuda::Context context({device, static_cast<CUcontext>(device->context())});
  Session session(cuda::make_backend(context, device->info(), sizes), true, 1);
  const Picture picture = noise_picture("GRAY8", 300, 80);
  const PlacedPicture placed(*device, picture, Memory::Device);
  SourceFrame frame = {placed.view()};
  for (int i = 0; i < static_cast<int>(kMaxBoxes); ++i) {
    frame.boxes.push_back(i % 2 == 0 ? Rect{i % 100, i % 77, 200, 3}
                                     : Rect{i % 297, i % 10, 3, 70});
  }
  const Analysis analysis = {{Bank(preset("kb"))}};
  std::vector<Outcome> outcomes;
  session.submit({frame}, analysis);
  session.collect(outcomes);
  require_equal(outcomes.at(0),
                expected_with_boxes(picture.view(), nullptr, analysis, frame.boxes));
}

TEST_CASE("All the boxes of a batch take one launch, and no allocation or copy", "[double]") {
  const CudaDouble driver;
  const PlacedPicture placed[] = {{*gpu(), noise_picture("NV12", 64, 48), Memory::Device},
                                  {*gpu(), noise_picture("RGBA", 30, 50), Memory::Surface},
                                  {*gpu(), noise_picture("P010_10LE", 40, 20), Memory::Device}};
  const Analysis analysis = {{Bank(preset("camera")), {}, Rect{2, 2, 16, 16}},
                             Pass::Sums,
                             {},
                             shapes_of({rectangle({}, pixels(21), pixels(9))})};
  Session session({Session::Policy::Gpu});
  std::vector<Outcome> outcomes;
  const auto calls_with = [&](std::size_t boxes_each) {
    Batch batch;
    for (SourceId source = 0; source < std::size(placed); ++source) {
      batch.emplace_back(SourceFrame{placed[source].view(), source})
          .boxes.assign(boxes_each, {5, 5, 8, 8});
    }
    session.submit(batch, analysis);
    session.collect(outcomes);
    for (const Outcome& outcome : outcomes) {
      CHECK(outcome.copied_bytes == 0);
      CHECK(outcome.boxes.size() == boxes_each * analysis.request.bank.size());
    }
    return take_calls_but_waiting(driver);
  };
  calls_with(1);
  // The frames' own sums take one launch for bytes, and one for words.
  CHECK(calls_with(50) == cuda_double::Calls{{"cuLaunchKernel", 3}});
  CHECK(calls_with(0) == cuda_double::Calls{{"cuLaunchKernel", 2}});
}

}  // namespace
}  // namespace residual::test
