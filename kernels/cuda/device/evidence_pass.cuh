#pragma once

// The kernels of Pass::Sums with a mask or any extras. They too read the frame once.

#include "cuda/device/mask.cuh"
#include "cuda/device/sums_pass.cuh"
#include "cuda/device/thumbnail.cuh"

namespace residual::cuda {

/// Most patches have nothing to ignore, and take a loop without the mask.
template <typename Sample>
RESIDUAL_DEVICE void reduce_evidence(const EvidenceLaunch& launch, const Block& block,
                                     const Patch<Sample>& patch, bool masked, int thread) {
  const Layout& layout = launch.layout;
  const MaskedPatch mask = {reinterpret_cast<const std::uint32_t*>(block.shared + layout.mask_at),
                            layout.segments.value, patch.loaded_x.begin, patch.anchors_y.begin,
                            masked};
  const int frame_step = layout.to_previous;
  if (!launch.compares) {
    reduce_share(launch, block, patch, Reading<1, MaskedPatch>{0, mask}, thread);
  } else if (masked) {
    reduce_share(launch, block, patch, Reading<2, MaskedPatch>{frame_step, mask}, thread);
  } else {
    reduce_share(launch, block, patch, Reading<2>{frame_step}, thread);
  }
}

/// Adds a block's share to a word of a frame's evidence. Returns whether that completed it.
RESIDUAL_DEVICE bool complete_evidence(const EvidenceLaunch& launch, int index,
                                       std::uint64_t& share) {
  return complete_total<32>(launch.evidence.totals + index, share, 1, launch.blocks_per_frame);
}

/// For one thread, after a barrier. The last block tells the host that the thumbnail is whole, so
/// the host can copy that while the filters are still at work.
RESIDUAL_DEVICE void publish_picture(const EvidenceLaunch& launch, int frame,
                                     const std::uint32_t* counts, bool has_extremes) {
  const auto extreme = [&](int count) {
    return global(launch.extremes + 2 * frame + count - kGreatest, 1);
  };
  if (has_extremes) {
    atomic_max(extreme(kGreatest), counts[kGreatest]);
    atomic_max(extreme(kLeastInverted), counts[kLeastInverted]);
  }
  fence_for_blocks();
  const int index = frame * launch.evidence.per_frame;
  std::uint64_t word = 0;
  if (!complete_evidence(launch, index, word)) return;
  fence_for_host();
  if (has_extremes) {
    word = atomic_take(extreme(kGreatest)) | atomic_take(extreme(kLeastInverted)) << 16;
  }
  hand_over(launch.evidence, index, word);
}

RESIDUAL_DEVICE void publish_counts(const EvidenceLaunch& launch, int frame,
                                    const std::uint32_t* counts, int thread) {
  RESIDUAL_UNROLL(1)
  for (int i = thread; i < kGreatest; i += launch.layout.warps * kWarp) {
    const int index = frame * launch.evidence.per_frame + kFirstCountWord + i;
    std::uint64_t share = counts[i];
    if (complete_evidence(launch, index, share)) hand_over(launch.evidence, index, share);
  }
}

template <typename Sample>
RESIDUAL_DEVICE void evidence_block(const EvidenceLaunch& launch, const Block& block) {
  const Layout& layout = launch.layout;
  const Patch<Sample> patch(launch, block);
  const int threads = layout.warps * kWarp;
  auto* counts = reinterpret_cast<std::uint32_t*>(block.shared + layout.counts_at);
  auto* mask = launch.mask != nullptr
                   ? reinterpret_cast<std::uint32_t*>(block.shared + layout.mask_at)
                   : nullptr;

  block.each([&](int thread) {
    const SegmentColumn column(layout, patch, thread);
    if (launch.compares) load_previous(launch, patch, column, patch.samples + layout.to_previous);
    if (mask != nullptr) load_mask(launch, patch.anchors_y, column, mask);
    prepare_sums(launch, block, thread);
    load_patch(launch, patch, thread);
    RESIDUAL_UNROLL(1)
    for (int i = thread; i < kCounts; i += threads) counts[i] = 0;
    finish_copies();
  });

  block.each([&](int thread) {
    const SegmentColumn column(layout, patch, thread);
    if (mask != nullptr) flag_if_masked(launch, patch.anchors_y, column, mask, counts + kMasked);
    if (launch.thumbnails != nullptr) shrink_patch(launch, patch, thread);
    if (launch.counts || launch.next[patch.frame] != nullptr) {
      keep_and_count(launch, patch, column, mask, counts);
    }
  });

  block.each([&](int thread) {
    if (thread == threads - 1) {
      publish_picture(launch, patch.frame, counts, sizeof(Sample) == 2 && launch.counts);
    }
    reduce_evidence(launch, block, patch, counts[kMasked] != 0, thread);
  });

  // The sums and the counts start from opposite ends of the block, so neither waits for the other.
  block.last([&](int thread) {
    publish_sums(launch, block, patch, thread);
    if (launch.counts) publish_counts(launch, patch.frame, counts, threads - 1 - thread);
  });
}

RESIDUAL_KERNEL(residual_evidence_8, EvidenceLaunch, evidence_block<std::uint8_t>)
RESIDUAL_KERNEL(residual_evidence_16, EvidenceLaunch, evidence_block<std::uint16_t>)

}  // namespace residual::cuda
