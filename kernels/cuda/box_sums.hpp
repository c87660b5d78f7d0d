#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cuda/stamped_words.hpp"
#include "cuda/transport.hpp"
#include "cuda/uploads.hpp"

namespace residual::cuda {

/// The host's side of the one launch that measures all the boxes of a batch.
class BoxSums {
 public:
  BoxSums(const Gpu& gpu, Transport& transport)
      : gpu_(gpu), transport_(transport), uploads_(gpu.context) {}

  /// For the transport's tasks. If they have no boxes, there is nothing to wait for.
  void start(const Bank& bank);

  /// The part of starting that can wait until every kernel is queued.
  void count_residuals();

  /// Whether the sums of the first `boxes` are there. Once all are, no block still reads a frame.
  bool arrived(int boxes) { return boxes == 0 || words_.arrived(boxes, 0); }
  int boxes() const { return boxes_; }

  /// Stores every frame's boxes, or clears them. It takes a few at a time, each after
  /// `wait_for(boxes)`, so that decoding some hides the wait for the next.
  void take(std::vector<Outcome>& outcomes, const std::function<void(int)>& wait_for) const;

 private:
  void plan(const Bank& bank);
  int expect(const Bank& bank);
  int write_pages(int patches_per_job);
  SumsLaunch& kind_for(const Task& task);

  const Gpu& gpu_;
  Transport& transport_;
  Uploads uploads_;  ///< Apart from the frames', which are copied on another stream.
  CUstream stream_ = nullptr;
  CUfunction kernel_ = nullptr;  ///< Loaded when it is first needed.

  std::optional<Bank> bank_;  ///< What the layouts of `launch_` were planned for.
  BoxesLaunch launch_;
  Scratch pages_{Memory::Mapped};  ///< Launches take its two halves in turn.
  const BoxPage* pages_on_device_ = nullptr;
  int first_page_ = 0;

  int boxes_ = 0;
  StampedWords words_;
  std::vector<std::uint32_t> counts_;  ///< Each box's residuals, for each filter.
};

}  // namespace residual::cuda
