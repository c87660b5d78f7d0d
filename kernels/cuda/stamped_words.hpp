#pragma once

#include <cstdint>

#include "cuda/context.hpp"
#include "cuda/launch.hpp"

namespace residual::cuda {

/// The host's side of a launch's Words.
class StampedWords {
 public:
  void reserve(const Context& context, CUstream stream, std::size_t words);

  /// Makes room for a launch's words, and gives them a new stamp.
  Words expect(const Context& context, CUstream stream, int frames, int per_frame);

  /// Whether every word of the first `frames` is there, and `more` words of the next.
  bool arrived(int frames, int more);

  /// Each still has its stamp.
  const std::uint64_t* of_frame(int frame) const {
    return results_.as<std::uint64_t>() + std::size_t{1} * frame * words_.per_frame;
  }

 private:
  Scratch totals_{Memory::Device};
  Scratch results_{Memory::Mapped};
  Words words_;
  std::size_t arrived_ = 0;
};

}  // namespace residual::cuda
