#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "residual/sums.hpp"

namespace residual::gst {

/// The storage of results that are gone, for the next ones. A batch's tiles are large enough for
/// malloc to give their pages back to the system each time, and faulting those in again can take
/// longer than measuring. Any thread may call it.
class SumsPool {
 public:
  SumsPool() { spare_.reserve(kMostFrames); }

  /// Sums of that shape, whose values are left from any earlier use.
  std::vector<FilterSums> take(std::size_t filters, std::size_t tiles) {
    std::vector<FilterSums> sums;
    if (const std::lock_guard lock(mutex_); !spare_.empty()) {
      sums = std::move(spare_.back());
      spare_.pop_back();
    }
    sums.resize(filters);
    for (FilterSums& filter : sums) filter.tiles.resize(tiles);
    return sums;
  }

  void give_back(std::vector<FilterSums> sums) noexcept {
    if (sums.empty() || sums.size() * sums[0].tiles.capacity() > kMostTilesEach) return;
    const std::lock_guard lock(mutex_);
    if (spare_.size() < kMostFrames) spare_.push_back(std::move(sums));
  }

 private:
  // Together they keep it to 10 MiB.
  static constexpr std::size_t kMostFrames = 128;
  static constexpr std::size_t kMostTilesEach = 2048;

  std::mutex mutex_;
  std::vector<std::vector<FilterSums>> spare_;  // Guarded by mutex_.
};

}  // namespace residual::gst
