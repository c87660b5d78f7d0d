#include "measure/stats.hpp"

#include <algorithm>
#include <utility>

namespace residual::gst {

void Stats::reset() {
  const std::lock_guard lock(mutex_);
  figures_ = {};
}

void Stats::count_in(guint64 frames) {
  const std::lock_guard lock(mutex_);
  figures_.frames += frames;
}

void Stats::count_out(guint64 measured, guint64 copied_bytes, guint64 objects_skipped,
                      std::chrono::nanoseconds latency) {
  const std::lock_guard lock(mutex_);
  figures_.copied_bytes += copied_bytes;
  figures_.objects_skipped += objects_skipped;
  while (measured-- > 0) figures_.latencies[figures_.measured++ % kRecent] = latency.count();
}

void Stats::set_choice(RouteChoice choice) {
  const std::lock_guard lock(mutex_);
  figures_.choice = std::move(choice);
}

GstStructure* Stats::to_structure() const {
  std::unique_lock lock(mutex_);
  Figures now = figures_;
  lock.unlock();

  const std::size_t recent = std::clamp<guint64>(now.measured, 1, kRecent);
  std::sort(now.latencies.begin(), now.latencies.begin() + recent);
  const auto percentile = [&](int rank) { return now.latencies[(recent * rank - 1) / 100]; };
  const bool chosen = !now.choice.processor.empty();
  // clang-format off
  return gst_structure_new("residual-stats",
      "frames", G_TYPE_UINT64, now.frames,
      "measured", G_TYPE_UINT64, now.measured,
      "copied-bytes", G_TYPE_UINT64, now.copied_bytes,
      "objects-skipped", G_TYPE_UINT64, now.objects_skipped,
      "backend", G_TYPE_STRING, chosen ? backend_of(now.choice.route) : "",
      "memory", G_TYPE_STRING, chosen ? name_of(now.choice.route) : "",
      "device", G_TYPE_STRING, now.choice.processor.c_str(),
      "reason", G_TYPE_STRING, now.choice.reason.c_str(),
      "latency-p50", G_TYPE_UINT64, percentile(50),
      "latency-p99", G_TYPE_UINT64, percentile(99),
      "latency-max", G_TYPE_UINT64, percentile(100), nullptr);
  // clang-format on
}

}  // namespace residual::gst
