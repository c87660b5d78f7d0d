#pragma once

#include <optional>
#include <vector>

#include "core/mask.hpp"
#include "cuda/context.hpp"
#include "cuda/program.hpp"

namespace residual::cuda {

/// The programs and masks that a worker's kernels read. Each is copied to the device when it is
/// first needed, and kept while it may be needed again. The context must be current for every call.
class Uploads {
 public:
  explicit Uploads(const Context& context) : context_(context) {}

  /// Gives a launch the bank's programs. Returns the largest magnitude of what they will add up.
  std::int64_t give_programs(CUstream stream, Launch& launch, const Bank& bank,
                             const Target& target);

  /// A word for each segment of the mask, row by row. Null if there is nothing to mask.
  const std::uint32_t* words_of(CUstream stream, const std::shared_ptr<const Mask>& mask);

 private:
  struct Programs {
    std::optional<Target> target;  ///< Empty if the memory is free for another.
    std::int64_t peak = 0;
    int pairs = 0;
    Scratch memory{Memory::Device};
  };

  struct MaskWords {
    std::weak_ptr<const Mask> mask;  ///< The memory is free for another once this has expired.
    Scratch memory{Memory::Device};
  };

  Programs& upload(CUstream stream, const Target& target);
  MaskWords& upload(CUstream stream, const std::shared_ptr<const Mask>& mask);

  const Context& context_;
  std::optional<Bank> bank_;
  std::vector<Programs> programs_;  ///< Of `bank_`.
  std::vector<MaskWords> masks_;
};

}  // namespace residual::cuda
