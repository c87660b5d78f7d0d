#include "cpu/backend.hpp"
#include "kernels/box_cases.hpp"

namespace residual::test {
namespace {

TEST_CASE("Boxes match the reference on the CPU") {
  const Place in_place = [](const Picture& picture) { return picture.view(); };
  for (const cpu::InstructionSet& instruction_set : cpu::supported_instruction_sets()) {
    Session session(cpu::make_backend(instruction_set), false, 1);
    for (unsigned seed = 0; seed < 2 * pixel_formats().size(); ++seed) {
      check_random_boxes(session, seed, in_place);
    }
    check_large_boxes(session, in_place);
  }
}

TEST_CASE("The limit on boxes is for a whole batch") {
  const Picture picture = noise_picture("GRAY8", 16, 16);
  const Analysis analysis = {{Bank(preset("kb"))}};
  Session session({Session::Policy::Cpu});
  Batch batch(2, {picture.view()});
  for (SourceFrame& frame : batch) frame.boxes.assign(kMaxBoxes / 2, {1, 1, 5, 4});
  std::vector<Outcome> outcomes;
  session.submit(batch, analysis);
  session.collect(outcomes);
  CHECK(outcomes.at(1).boxes.at(kMaxBoxes / 2 - 1).count == 6);

  batch[0].boxes.emplace_back();
  CHECK_THROWS_WITH(session.submit(batch, analysis), ContainsSubstring("more than 1024 boxes"));
  CHECK(session.idle());
}

TEST_CASE("Boxes come with a frame's features") {
  const Picture picture = noise_picture("GRAY8", 24, 16);
  Analysis analysis = {{Bank(preset("camera"))}};
  analysis.model = SrmModel::SrmQ1;
  SourceFrame frame = {picture.view()};
  frame.boxes = {{3, 2, 11, 9}};
  Session session({Session::Policy::Cpu});
  std::vector<Outcome> outcomes;
  session.submit({frame}, analysis);
  session.collect(outcomes);
  require_equal(outcomes.at(0), expected_with_boxes(frame.view, nullptr, analysis, frame.boxes));
  CHECK(static_cast<int>(outcomes[0].features.size()) == srm_dimension(SrmModel::SrmQ1));
}

}  // namespace
}  // namespace residual::test
