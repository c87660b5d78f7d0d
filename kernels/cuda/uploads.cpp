#include "cuda/uploads.hpp"

#include <algorithm>

#include "cuda/history.hpp"

namespace residual::cuda {
namespace {

/// Null if there is none.
template <typename Entry, typename Test>
Entry* first_that(std::vector<Entry>& entries, Test test) {
  const auto found = std::find_if(entries.begin(), entries.end(), test);
  return found != entries.end() ? &*found : nullptr;
}

/// The driver has read a pageable source by the time it returns.
template <typename Value>
void copy(CUstream stream, const std::vector<Value>& values, void* to) {
  if (values.empty()) return;
  RESIDUAL_CUDA(cuMemcpyHtoDAsync, device_address(to), values.data(), values.size() * sizeof(Value),
                stream);
}

}  // namespace

std::int64_t Uploads::give_programs(CUstream stream, Launch& launch, const Bank& bank,
                                    const Target& target) {
  if (!bank_ || !bank_->is(bank)) {
    bank_ = bank;
    for (Programs& programs : programs_) programs.target.reset();
  }
  const Programs* programs =
      first_that(programs_, [&](const Programs& known) { return known.target == target; });
  if (programs == nullptr) programs = &upload(stream, target);
  launch.filters = static_cast<int>(bank.size());
  launch.pairs = programs->pairs;
  launch.programs = programs->memory.as<Program>();
  launch.taps = reinterpret_cast<const std::uint32_t*>(launch.programs + launch.filters);
  return programs->peak;
}

Uploads::Programs& Uploads::upload(CUstream stream, const Target& target) {
  Programs* free = first_that(programs_, [](const Programs& known) { return !known.target; });
  Programs& programs = free != nullptr ? *free : programs_.emplace_back();
  const CompiledBank compiled = compile(*bank_, target);
  programs.memory.reserve(
      context_, stream,
      compiled.programs.size() * sizeof(Program) + compiled.taps.size() * sizeof(std::uint32_t));
  copy(stream, compiled.programs, programs.memory.as<Program>());
  copy(stream, compiled.taps, programs.memory.as<Program>() + compiled.programs.size());
  programs.target = target;
  programs.peak = compiled.peak;
  programs.pairs = compiled.pairs;
  return programs;
}

const std::uint32_t* Uploads::words_of(CUstream stream, const std::shared_ptr<const Mask>& mask) {
  if (!mask || mask->region().empty()) return nullptr;
  const MaskWords* words =
      first_that(masks_, [&](const MaskWords& known) { return known.mask.lock() == mask; });
  return (words != nullptr ? *words : upload(stream, mask)).memory.as<std::uint32_t>();
}

Uploads::MaskWords& Uploads::upload(CUstream stream, const std::shared_ptr<const Mask>& mask) {
  // A box's last strip reads this many words past the end of a row.
  constexpr int kOverhang = kStripColumns / kSegment + 1;
  const int segments = count_segments(mask->region());
  const int left = -(mask->region().x % kSegment) - kMaskLead;
  std::vector<std::uint32_t> words(std::size_t{1} * segments * mask->height() + kOverhang);
  auto word = words.begin();
  for (int y = 0; y < mask->height(); ++y) {
    for (int i = 0; i < segments; ++i) *word++ = mask->bits_at(left + i * kSegment, y);
  }
  MaskWords* free = first_that(masks_, [](const MaskWords& known) { return known.mask.expired(); });
  MaskWords& kept = free != nullptr ? *free : masks_.emplace_back();
  kept.memory.reserve(context_, stream, words.size() * sizeof(std::uint32_t));
  copy(stream, words, kept.memory.as<void>());
  kept.mask = mask;
  return kept;
}

}  // namespace residual::cuda
