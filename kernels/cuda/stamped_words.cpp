#include "cuda/stamped_words.hpp"

#include <cstring>

#include "core/tuning.hpp"

namespace residual::cuda {

void StampedWords::reserve(const Context& context, CUstream stream, std::size_t words) {
  const std::size_t bytes = sizeof(std::uint64_t) * words;
  totals_.reserve(context, stream, bytes);
  if (results_.reserve(context, stream, bytes)) {
    words_.results = static_cast<std::uint64_t*>(mapped_address(results_.as<void>()));
  }
}

Words StampedWords::expect(const Context& context, CUstream stream, int frames, int per_frame) {
  reserve(context, stream, std::size_t{1} * frames * per_frame);
  if (++words_.stamp == 0) {
    // The stamp has wrapped, so an old word could carry the stamp of a launch to come.
    std::memset(results_.as<void>(), 0, results_.size());
    words_.stamp = 1;
  }
  words_.totals = totals_.as<std::uint64_t>();
  words_.per_frame = per_frame;
  arrived_ = 0;
  return words_;
}

bool StampedWords::arrived(int frames, int more) {
  constexpr int kWordsInLine = 8;
  const auto* words = results_.as<std::uint64_t>();
  const std::size_t expected = std::size_t{1} * frames * words_.per_frame + more;
  const std::uint64_t stamp = std::uint64_t{words_.stamp} << kValueBits;
  std::size_t next = arrived_;
  // Older stamps are smaller, so each lacks some bit of this one.
  const auto are_stamped = [&](int count) {
    std::uint64_t common = stamp;
    for (int i = 0; i < count; ++i) common &= __atomic_load_n(words + next + i, __ATOMIC_ACQUIRE);
    return common == stamp;
  };
  for (; next + kWordsInLine <= expected && are_stamped(kWordsInLine); next += kWordsInLine) {
    __builtin_prefetch(words + next + tuning::kResultWordsAhead);
  }
  while (next < expected && are_stamped(1)) ++next;
  arrived_ = next;
  return next >= expected;
}

}  // namespace residual::cuda
