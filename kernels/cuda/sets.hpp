#pragma once

// Sorts a batch's frames into sets that one plan serves.

#include <array>
#include <vector>

#include "cuda/launch.hpp"
#include "cuda/transport.hpp"

namespace residual::cuda {

/// Frames that differ only in their addresses. A staged frame is in a set of its own.
struct FrameSet {
  std::array<std::size_t, kMaxFramesPerSet> tasks = {};  ///< Their places among the transport's.
  int size = 1;
  /// A frame that is compared with an earlier one of its batch is in the round after that one's.
  /// Sets of different rounds must be launched apart, and in order.
  int round = 0;
  bool staged = false;
  bool words = false;  ///< Whether its samples take 16 bits.

  static FrameSet of_one(const Transport& transport, std::size_t task) {
    return {{task},
            1,
            0,
            transport.is_staged(task),
            bytes_per_sample(transport.tasks()[task].plane.sampling) == 2};
  }

  bool may_join(const FrameSet& other) const {
    return round == other.round && words == other.words && !staged && !other.staged;
  }
};

/// Puts the sets in order of their rounds, and those that may join each other side by side.
void sort_into_sets(const Transport& transport, std::vector<FrameSet>& sets);

}  // namespace residual::cuda
