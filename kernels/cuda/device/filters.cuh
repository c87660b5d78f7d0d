#pragma once

// Three ways to slide filters down a strip, of one frame or of two that lie `frame_step` apart.
// Each calls `sink(y, step)` with the lane's residuals in some rows. A whole warp must call
// together.

#include "core/tuning.hpp"
#include "cuda/device/products.cuh"

namespace residual::cuda {

using tuning::kDigitsHeld;
using tuning::kPairStepsUnrolled;
using tuning::kStepsUnrolled;

/// A lane's residuals of one step, for each filter on each frame.
template <int kFilters, int kFrames, int kColumns>
struct Step {
  int residuals[kFilters][kFrames][kColumns];
};

/// How the residuals of a single filter lie in the lanes.
struct OneFilter {
  static constexpr int kFilters = 1;
  static constexpr int kColumns = kLaneResiduals;

  RESIDUAL_DEVICE static int column(int lane, int index) { return residual_column(lane, index); }

  template <typename Products, int kFrames>
  RESIDUAL_DEVICE static auto step_of(const Products (&products)[kFrames]) {
    Step<kFilters, kFrames, kColumns> step;
    RESIDUAL_UNROLL(kFrames * kColumns)
    for (int i = 0; i < kFrames * kColumns; ++i) {
      step.residuals[0][i / kColumns][i % kColumns] = products[i / kColumns].residual(i % kColumns);
    }
    return step;
  }
};

/// Hands `sink` the steps that `next_step()` makes, which are `kRows` apart. `row` is the lane's.
template <int kRows, int kUnrolled, typename NextStep, typename Sink>
RESIDUAL_DEVICE void for_each_step(Span rows, int row, NextStep next_step, Sink sink) {
  int y = rows.begin;
  const auto take = [&](int steps) {
    RESIDUAL_UNROLL(kUnrolled)
    for (int i = 0; i < steps; ++i, y += kRows) sink(y + row, next_step());
  };
  RESIDUAL_UNROLL(1)
  while (y + kUnrolled * kRows <= rows.end) take(kUnrolled);
  if (kUnrolled > 4 && y + 4 * kRows <= rows.end) take(4);
  if (kUnrolled > 2 && y + 2 * kRows <= rows.end) take(2);
  if (kUnrolled > 1 && y + kRows <= rows.end) take(1);
  if (y < rows.end) {
    const auto step = next_step();
    if (y + row < rows.end) sink(y + row, step);
  }
}

/// Two narrow filters with the same window, of up to three rows. Together they take half the
/// products that they would apart.
class FilterPair {
 public:
  static constexpr int kFilters = 2;
  static constexpr int kColumns = kLaneResiduals / kFilters;

  RESIDUAL_DEVICE FilterPair(const Program* filters, int lane)
      : taps_(pair_taps(filters, lane)), up_(filters->up) {}

  RESIDUAL_DEVICE static int column(int lane, int index) { return pair_column(lane, index); }

  template <int kFrames, typename Sink>
  RESIDUAL_DEVICE void slide(const Run<std::uint8_t>& run, int x, Span rows, int frame_step,
                             Sink sink) const {
    const std::uint8_t* at = run.sample(x - kSmallTable.before, rows.begin - up_);
    const auto next_step = [&] {
      Step<kFilters, kFrames, kColumns> step;
      RESIDUAL_UNROLL(kFrames)
      for (int frame = 0; frame < kFrames; ++frame) {
        const SampleGroup<std::uint8_t> samples(at + frame * frame_step, run.pitch, run.lane);
        int products[kLaneResiduals] = {};
        multiply_add<std::int8_t>(taps_, samples.bytes[0], products);
        RESIDUAL_UNROLL(kLaneResiduals)
        for (int i = 0; i < kLaneResiduals; ++i) {
          step.residuals[i / kColumns][frame][i % kColumns] = products[i];
        }
      }
      at += kPairRows * run.pitch;
      return step;
    };
    for_each_step<kPairRows, kPairStepsUnrolled / kFrames>(rows, pair_row(run.lane), next_step,
                                                           sink);
  }

 private:
  LeftMatrix taps_;
  int up_;
};

/// Up to 5x5. The taps stay in registers, and a step's lower samples are the next one's upper.
template <int kTapBytes>
class SmallFilter : public OneFilter {
 public:
  RESIDUAL_DEVICE SmallFilter(const Program& filter, int lane)
      : upper_(kSmallTable, filter.taps, 0, 0, lane),
        lower_(kSmallTable, filter.taps, 1, 0, lane),
        up_(filter.up) {}

  template <int kFrames, typename Sample, typename Sink>
  RESIDUAL_DEVICE void slide(const Run<Sample>& run, int x, Span rows, int frame_step,
                             Sink sink) const {
    const Sample* at = run.sample(x - kSmallTable.before, rows.begin - up_);
    SampleGroup<Sample> samples[kFrames];
    RESIDUAL_UNROLL(kFrames)
    for (int frame = 0; frame < kFrames; ++frame) {
      samples[frame] = {at + frame * frame_step, run.pitch, run.lane};
    }
    const auto next_step = [&] {
      Products<kTapBytes, Sample> products[kFrames];
      at += kStepRows * run.pitch;
      RESIDUAL_UNROLL(kFrames)
      for (int frame = 0; frame < kFrames; ++frame) {
        products[frame].add(upper_, samples[frame]);
        samples[frame] = {at + frame * frame_step, run.pitch, run.lane};
        products[frame].add(lower_, samples[frame]);
      }
      return step_of(products);
    };
    // Residuals of several digits leave registers for half as many steps.
    constexpr int kUnrolled = kStepsUnrolled / kFrames / (kTapBytes * sizeof(Sample) > 1 ? 2 : 1);
    for_each_step<kStepRows, kUnrolled>(rows, residual_row(run.lane), next_step, sink);
  }

 private:
  TapGroup<kTapBytes> upper_;
  TapGroup<kTapBytes> lower_;
  int up_;
};

/// Any size. It reads the taps again for every few steps.
template <int kTapBytes>
class AnyFilter : public OneFilter {
 public:
  RESIDUAL_DEVICE AnyFilter(const Program& filter, const std::uint32_t* all_taps)
      : table_(filter.table),
        words_(global(all_taps + filter.taps_at, 2 * filter.table.words())),
        up_(filter.up) {}

  template <int kFrames, typename Sample, typename Sink>
  RESIDUAL_DEVICE void slide(const Run<Sample>& run, int x, Span rows, int frame_step,
                             Sink sink) const {
    constexpr int kStepDigits = kFrames * Products<kTapBytes, Sample>::kDigits;
    constexpr int kSteps = kStepDigits < kDigitsHeld ? kDigitsHeld / kStepDigits : 1;
    RESIDUAL_UNROLL(1)
    for (int y = rows.begin; y < rows.end; y += kSteps * kStepRows) {
      Products<kTapBytes, Sample> products[kSteps][kFrames];
      add_groups(run, x, {y, rows.end}, frame_step, products);
      RESIDUAL_UNROLL(kSteps)
      for (int i = 0; i < kSteps; ++i) {
        const int row = y + i * kStepRows + residual_row(run.lane);
        if (row < rows.end) sink(row, step_of(products[i]));
      }
    }
  }

 private:
  template <typename Sample, int kSteps, int kFrames>
  RESIDUAL_DEVICE void add_groups(const Run<Sample>& run, int x, Span rows, int frame_step,
                                  Products<kTapBytes, Sample> (&products)[kSteps][kFrames]) const {
    RESIDUAL_UNROLL(1)
    for (int down = 0; down < table_.groups_down; ++down) {
      const Sample* at = run.sample(x - table_.before, rows.begin - up_ + down * kStepRows);
      RESIDUAL_UNROLL(1)
      for (int across = 0; across < table_.groups_across; ++across, at += kGroupColumns) {
        const TapGroup<kTapBytes> taps(table_, words_, down, across, run.lane);
        RESIDUAL_UNROLL(kSteps)
        for (int i = 0; i < kSteps; ++i) {
          // Steps past the end repeat the first, which keeps them inside shared memory.
          const int below = i * kStepRows < rows.size() ? i * kStepRows : 0;
          RESIDUAL_UNROLL(kFrames)
          for (int frame = 0; frame < kFrames; ++frame) {
            products[i][frame].add(
                taps, {at + frame * frame_step + below * run.pitch, run.pitch, run.lane});
          }
        }
      }
    }
  }

  TapTable table_;
  const std::uint32_t* words_;
  int up_;
};

}  // namespace residual::cuda
