#include "cuda/plan.hpp"

#include "cuda/program.hpp"
#include "residual/limits.hpp"
#include "support/catch.hpp"

namespace residual::cuda {
namespace {

TEST_CASE("A Divisor is exact for every tile edge") {
  int wrong = 0;
  for (int tiles = 1; tiles <= kMaxGridSide; ++tiles) {
    for (int n = 0; n <= tiles * kMaxFrameSide; n += n < 5000 ? 1 : 61) {
      wrong += n / Divisor::of(tiles) != n / tiles ? 1 : 0;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("Every frame within the limits has a launch within CUDA's") {
  const int side = GENERATE(1, kMaxFilterSide);
  std::vector<Filter> filters;
  filters.reserve(kMaxFilters);
  for (int i = 0; i < kMaxFilters; ++i) {
    filters.emplace_back(std::to_string(i), Filter::Matrix(side, std::vector<std::int64_t>(side)));
  }
  const Bank bank(filters);
  const tuning::Gpu row = GENERATE(from_range(std::begin(tuning::kGpus), std::end(tuning::kGpus)));
  const tuning::Patches sizes = GENERATE_COPY(
      row.usual, row.usual_packed, row.usual_packed_words, row.batch, row.small_batch,
      row.small_frame, row.over_pcie, row.usual_evidence, row.small_evidence, row.boxes);
  const bool evidence = GENERATE(false, true);
  // The least shared memory of any supported GPU, and the most.
  const DeviceInfo device =
      GENERATE(DeviceInfo{"small", 0, 75, 1, 64 << 10}, DeviceInfo{"large", 0, 90, 132, 227 << 10});
  for (const char* format : {"GRAY8", "BGRx", "rggb16le"}) {
    for (const int width : {0, 1, 17, 253, 254, 1920, kMaxFrameSide}) {
      for (const int height : {0, 1, 1080, kMaxFrameSide}) {
        for (const int tiles : {1, 7, kMaxGridSide}) {
          CAPTURE(format, width, height, tiles);
          const Plane plane = {sampling_for(format), 0, 1, {0, 0, width, height}};
          const Layout layout = plan_layout(
              {plane, bank, {tiles, tiles}, 1, evidence, evidence, evidence}, device, sizes);
          CHECK(layout.rows_per_pass >= 1);
          CHECK(layout.x.patch * layout.y.patch <= kMaxPatchAnchors);
          CHECK(layout.y.blocks() <= UINT16_MAX);
        }
      }
    }
  }
}

TEST_CASE("Every preset takes a method with 32-bit squares") {
  for (const std::string& name : preset_names()) {
    const Target bytes = {Pass::Sums, false, 255};
    for (const Program& program : compile(Bank(preset(name)), bytes).programs) {
      CAPTURE(name);
      CHECK(program.method <= Method::Narrow);
    }
  }
}

}  // namespace
}  // namespace residual::cuda
