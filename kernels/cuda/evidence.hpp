#pragma once

#include <memory>

#include "cuda/sets.hpp"
#include "cuda/stamped_words.hpp"
#include "cuda/uploads.hpp"

namespace residual::cuda {

/// The host's side of one set's masks, histories, histograms and thumbnails.
class EvidenceResults {
 public:
  /// Completes a planned launch for a set. If the analysis wants no
  /// evidence, there is nothing to wait for, and what is taken is empty.
  void expect(const Context& context, Transport& transport, Uploads& uploads, const FrameSet& set,
              const Analysis& analysis, EvidenceLaunch& launch);

  /// A frame's thumbnail comes before the rest of its results.
  bool has_thumbnail(int frame) { return !wanted_ || words_.arrived(frame, kFirstCountWord); }
  void take_thumbnail(int frame, Thumbnail& thumbnail) const;

  /// Whether all of the first `frames` is there.
  bool arrived(int frames) { return !wanted_ || words_.arrived(frames, 0); }

  /// Stores the histogram and the mask.
  void take_rest(int frame, Evidence& evidence) const;

 private:
  void expect_thumbnails(const Context& context, CUstream stream, int frames,
                         EvidenceLaunch& launch);

  bool wanted_ = false;
  StampedWords words_;

  std::shared_ptr<const Mask> mask_;

  bool counts_ = false;
  bool deep_ = false;  ///< Whether a sample has more bits than its bin.
  Levels levels_;
  Scratch extremes_{Memory::Device};

  Grid cells_ = {0, 0};
  Scratch cell_totals_{Memory::Device};
  Scratch thumbnails_{Memory::Mapped};
  std::uint16_t* thumbnails_on_device_ = nullptr;
};

}  // namespace residual::cuda
