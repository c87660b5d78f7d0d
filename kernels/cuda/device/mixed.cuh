#pragma once

// The kernels of Pass::Sums for frames that are not all alike. They are apart from the others
// because a parameter at a fixed place costs no instruction to read, and these look theirs up.

#include "cuda/device/evidence_pass.cuh"

namespace residual::cuda {

/// Runs `kBody` as a block of the set that its frame is in.
template <auto kBody>
RESIDUAL_DEVICE void mixed_block(const MixedLaunch& mixed, const Block& block) {
  int set = 0;
  RESIDUAL_UNROLL(kMaxSetsPerLaunch)
  for (int i = 1; i < kMaxSetsPerLaunch; ++i) set += block.z >= mixed.first_frames[i] ? 1 : 0;
  const EvidenceLaunch& launch = mixed.sets[set];
  // The grid is as large as the largest set needs.
  if (block.x * launch.layout.tiles_across >= launch.layout.x.blocks() ||
      block.y >= launch.layout.y.blocks()) {
    return;
  }
  Block in_set = block;
  in_set.z -= mixed.first_frames[set];
  kBody(launch, in_set);
}

RESIDUAL_KERNEL(residual_sums_8_mixed, MixedLaunch, mixed_block<sums_block<std::uint8_t>>)
RESIDUAL_KERNEL(residual_sums_16_mixed, MixedLaunch, mixed_block<sums_block<std::uint16_t>>)
RESIDUAL_KERNEL(residual_evidence_8_mixed, MixedLaunch, mixed_block<evidence_block<std::uint8_t>>)
RESIDUAL_KERNEL(residual_evidence_16_mixed, MixedLaunch, mixed_block<evidence_block<std::uint16_t>>)

}  // namespace residual::cuda
