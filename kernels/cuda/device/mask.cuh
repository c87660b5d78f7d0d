#pragma once

// A patch's part of the mask.

#include "cuda/device/segments.cuh"

namespace residual::cuda {

/// Brings in the words for the rows of the anchors, like load_previous().
RESIDUAL_DEVICE void load_mask(const EvidenceLaunch& launch, Span rows, const SegmentColumn& column,
                               std::uint32_t* shared) {
  column.for_each(launch, rows, [&](int row, int in_region) {
    start_word_copy(shared + row * launch.layout.segments.value + column.index,
                    global(launch.mask + in_region, 1));
  });
}

/// Raises `*flag` if any of the thread's words has a bit set.
RESIDUAL_DEVICE void flag_if_masked(const EvidenceLaunch& launch, Span rows,
                                    const SegmentColumn& column, const std::uint32_t* shared,
                                    std::uint32_t* flag) {
  std::uint32_t bits = 0;
  column.for_each(launch, rows, [&](int row, int /*in_region*/) {
    bits |= shared[row * launch.layout.segments.value + column.index];
  });
  if (bits != 0) atomic_max(flag, 1);
}

/// Where a patch's part of the mask lies.
struct MaskedPatch {
  const std::uint32_t* words;
  int pitch;
  int left;  ///< The place of its first segment in the region.
  int top;
  bool any;  ///< Otherwise nothing is ignored, whatever the words are.

  RESIDUAL_DEVICE auto from_column(int x) const;
};

/// A lane's view of the mask, from one column on.
class MaskColumn {
 public:
  RESIDUAL_DEVICE MaskColumn(const MaskedPatch& patch, int x) : patch_(patch) {
    const int segment = x > patch.left ? (x - patch.left) / kSegment : 0;
    origin_ = in_register(segment - patch.top * patch.pitch);
    shift_ = in_register(x - patch.left - segment * kSegment + kMaskLead);
  }

  /// For the samples up to seven to the right of the column.
  RESIDUAL_DEVICE bool ignores(int right, int y) const {
    return (word(y) & (patch_.any ? 1U << right : 0) << shift_) != 0;
  }

  /// 0xFF for each of four samples, up to twelve to the right, that is not ignored. The column must
  /// be the first of a segment.
  RESIDUAL_DEVICE std::uint32_t bytes_kept(int right, int y) const {
    return ~bits_to_bytes(patch_.any ? word(y) >> (kMaskLead + right) : 0);
  }

 private:
  RESIDUAL_DEVICE std::uint32_t word(int y) const {
    return patch_.words[origin_ + y * patch_.pitch];
  }

  const MaskedPatch& patch_;
  int origin_;
  int shift_;
};

RESIDUAL_DEVICE auto MaskedPatch::from_column(int x) const {
  return MaskColumn(*this, x);
}

}  // namespace residual::cuda
