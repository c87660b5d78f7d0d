#pragma once

#include <optional>
#include <string>
#include <tuple>

#include "cuda/plan.hpp"
#include "cuda/sets.hpp"
#include "cuda/uploads.hpp"

namespace residual::cuda {

/// The host's side of a kernel whose blocks each filter a patch. It plans launches and queues them.
/// The context must be current for every call.
class PatchKernel {
 public:
  /// The kernels for 8-bit and 16-bit samples are NAME_8 and NAME_16.
  PatchKernel(const Gpu& gpu, Transport& transport, Uploads& uploads, const std::string& name);

  /// Fills in a launch for a set. Returns the largest magnitude of what it will add up. If the set
  /// is to share a launch, `mixed_samples` are those of all the sets in it.
  std::int64_t plan(Launch& launch, const FrameSet& set, const Analysis& analysis,
                    std::int64_t mixed_samples = 0);

  /// `launch` must be the base of the kernel's own parameters.
  void run(Launch& launch, const FrameSet& set);

  /// Runs NAME_8_mixed or NAME_16_mixed on `count` sets whose blocks have equally many warps.
  void run(MixedLaunch& mixed, const FrameSet* sets, int count);

 private:
  /// All that a layout depends on, besides the bank.
  using Situation = std::tuple<Memory, bool, int, Encoding, int, int, int, int, int, std::int64_t,
                               bool, bool, bool>;

  void enqueue(Launch& launch, const FrameSet& set, Span block_rows);

  const Gpu& gpu_;
  Transport& transport_;
  Uploads& uploads_;
  const std::string name_;
  std::array<CUfunction, 2> kernels_;             ///< For bytes, and for words.
  std::array<CUfunction, 2> mixed_kernels_ = {};  ///< Loaded when they are first needed.

  std::optional<Bank> bank_;  ///< With `situation_`, what `layout_` was planned for.
  Situation situation_;
  Layout layout_;
};

}  // namespace residual::cuda
