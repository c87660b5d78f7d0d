#pragma once

#include <atomic>
#include <chrono>

namespace residual::cuda {

/// Spinning is wasted where frames outlast it, as large ones do on a small GPU. After a few such
/// frames in a row, only one now and then is spun for, to see whether that has changed.
class Patience {
 public:
  static constexpr unsigned kMissesForgiven = 3;
  static constexpr unsigned kFramesPerRetry = 32;

  /// Any thread may ask.
  std::chrono::nanoseconds allow(std::chrono::nanoseconds wanted) const {
    const unsigned misses = misses_;
    return misses < kMissesForgiven || misses % kFramesPerRetry == 0 ? wanted : wanted.zero();
  }

  void record(bool arrived_while_awake) { misses_ = arrived_while_awake ? 0 : misses_ + 1; }

 private:
  std::atomic<unsigned> misses_ = 0;
};

}  // namespace residual::cuda
