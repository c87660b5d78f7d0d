#pragma once

// The parts of the evidence that go sample by sample: the mask, the history and the histogram.

#include "cuda/device/patch.cuh"
#include "residual/limits.hpp"

namespace residual::cuda {

/// The segments that one thread takes: a column of them, with other threads' rows in between.
struct SegmentColumn {
  int index;  ///< Among the patch's columns.
  int x;      ///< In the region.
  int first_row;

  template <typename Sample>
  RESIDUAL_DEVICE SegmentColumn(const Layout& layout, const Patch<Sample>& patch, int thread)
      : index(thread - thread / layout.segments * layout.segments.value),
        x(patch.loaded_x.begin + index * kSegment),
        first_row(thread / layout.segments) {
    if (first_row >= layout.segment_rows || x >= patch.loaded_x.end) first_row = kMaxFrameSide;
  }

  /// Calls `visit(row, in_region)`, with the place among `rows`, and that in a mask or a history.
  template <typename Visit>
  RESIDUAL_DEVICE void for_each(const EvidenceLaunch& launch, Span rows, Visit visit) const {
    const int top = rows.begin * launch.row_segments + (x + kSegment - 1) / kSegment;
    RESIDUAL_UNROLL(1)
    for (int row = first_row; row < rows.size(); row += launch.layout.segment_rows) {
      visit(row, top + row * launch.row_segments);
    }
  }
};

/// The previous frame's samples are complete after finish_copies() and a barrier.
template <typename Sample>
RESIDUAL_DEVICE void load_previous(const EvidenceLaunch& launch, const Patch<Sample>& patch,
                                   const SegmentColumn& column, Sample* shared) {
  constexpr int kChunks = sizeof(Sample);
  const auto* history = reinterpret_cast<const Chunk*>(launch.previous[patch.frame]);
  column.for_each(launch, patch.loaded_y, [&](int row, int in_region) {
    auto* to =
        reinterpret_cast<Chunk*>(shared + row * launch.layout.pitch + column.index * kSegment);
    RESIDUAL_UNROLL(kChunks)
    for (int i = 0; i < kChunks; ++i) {
      start_chunk_copy(to + i, global(history + in_region * kChunks + i, 1));
    }
  });
}

/// One thread's part of a block's histogram.
template <typename Sample>
class Counter {
 public:
  static constexpr int kChunks = sizeof(Sample);

  RESIDUAL_DEVICE Counter(const EvidenceLaunch& launch, std::uint32_t* counts)
      : launch_(launch), counts_(counts) {}

  /// Counts a segment's samples, but for those whose bit of `skipped` is set.
  RESIDUAL_DEVICE void add(const Chunk (&chunks)[kChunks], std::uint32_t skipped) {
    const auto for_each_sample = [&](auto visit) {
      RESIDUAL_UNROLL(kSegment)
      for (int i = 0; i < kSegment; ++i) {
        const int byte = i * kChunks;
        const std::uint32_t word = word_of(chunks[byte / kChunkBytes], byte / 4 % 4);
        visit(i, static_cast<Sample>(word >> 8 * (byte % 4)));
      }
    };
    if (skipped == 0) return for_each_sample([&](int /*i*/, Sample sample) { add(sample); });
    for_each_sample([&](int i, Sample sample) {
      if ((skipped >> i & 1) == 0) add(sample);
    });
  }

  RESIDUAL_DEVICE void finish() const {
    if constexpr (sizeof(Sample) == 2) {
      atomic_add(counts_ + kDark, dark_);
      atomic_add(counts_ + kBright, bright_);
      atomic_max(counts_ + kGreatest, greatest_);
      atomic_max(counts_ + kLeastInverted, UINT16_MAX - least_);
    }
  }

 private:
  RESIDUAL_DEVICE void add(int sample) {
    if constexpr (sizeof(Sample) == 1) {
      atomic_add(counts_ + sample, 1);
    } else {
      atomic_add(counts_ + (sample * Histogram::kBins >> launch_.depth), 1);
      dark_ += sample <= launch_.levels.black ? 1 : 0;
      bright_ += sample >= launch_.levels.white ? 1 : 0;
      greatest_ = sample > greatest_ ? sample : greatest_;
      least_ = sample < least_ ? sample : least_;
    }
  }

  const EvidenceLaunch& launch_;
  std::uint32_t* counts_;
  std::uint32_t dark_ = 0;
  std::uint32_t bright_ = 0;
  int greatest_ = 0;
  int least_ = UINT16_MAX;
};

/// Keeps and counts the segments that start among the block's anchors. `mask` may be null.
template <typename Sample>
RESIDUAL_DEVICE void keep_and_count(const EvidenceLaunch& launch, const Patch<Sample>& patch,
                                    const SegmentColumn& column, const std::uint32_t* mask,
                                    std::uint32_t* counts) {
  constexpr int kChunks = sizeof(Sample);
  constexpr std::uint32_t kWhole = (1U << kSegment) - 1;
  const Layout& layout = launch.layout;
  const Span inside = Span{column.x, column.x + kSegment}.within({0, layout.x.extent});
  if (inside.begin < patch.anchors_x.begin || inside.begin >= patch.anchors_x.end) return;
  const std::uint32_t outside = ~bits_within(inside, column.x);
  const Sample* top = patch.samples + column.index * kSegment +
                      (patch.anchors_y.begin - patch.loaded_y.begin) * layout.pitch;
  auto* history = reinterpret_cast<Chunk*>(launch.next[patch.frame]);

  Counter<Sample> counter(launch, counts);
  column.for_each(launch, patch.anchors_y, [&](int row, int in_region) {
    Chunk chunks[kChunks];
    RESIDUAL_UNROLL(kChunks)
    for (int i = 0; i < kChunks; ++i) {
      chunks[i] = reinterpret_cast<const Chunk*>(top + row * layout.pitch)[i];
      if (history != nullptr) *global(history + in_region * kChunks + i, 1) = chunks[i];
    }
    if (!launch.counts) return;
    const std::uint32_t ignored =
        mask != nullptr ? mask[row * layout.segments.value + column.index] >> kMaskLead : 0;
    counter.add(chunks, (outside | ignored) & kWhole);
  });
  if (launch.counts) counter.finish();
}

}  // namespace residual::cuda
