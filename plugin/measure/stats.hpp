#pragma once

#include <gst/gst.h>

#include <array>
#include <chrono>
#include <mutex>

#include "intake/intake.hpp"

namespace residual::gst {

/// What the `stats` property reports. Any thread may call it.
class Stats {
 public:
  void reset();

  /// Each counts one buffer's frames.
  void count_in(guint64 frames);
  void count_out(guint64 measured, guint64 copied_bytes, guint64 objects_skipped,
                 std::chrono::nanoseconds latency);
  void set_choice(RouteChoice choice);

  /// The caller owns the result.
  GstStructure* to_structure() const;

 private:
  static constexpr std::size_t kRecent = 1024;

  struct Figures {
    guint64 frames = 0;
    guint64 measured = 0;
    guint64 copied_bytes = 0;
    guint64 objects_skipped = 0;
    std::array<guint64, kRecent> latencies = {};  ///< A ring, in nanoseconds.
    RouteChoice choice;                           ///< Of the latest frame.
  };

  mutable std::mutex mutex_;
  Figures figures_;  // Guarded by mutex_.
};

}  // namespace residual::gst
