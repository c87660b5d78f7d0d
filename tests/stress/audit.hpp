#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "plugin/fixtures.hpp"

namespace residual::test {

/// The stream has this many shapes, which differ in format and size.
inline constexpr int kShapes = 3;

/// A prime, so that neither a pool's buffer nor a GPU's slot gets the same picture twice running.
inline constexpr int kPicturesPerShape = 7;

/// The picture of a frame. A buffer that shows it must have `picture_key()` as its offset.
const Picture& picture_at(guint64 key);
guint64 picture_key(int shape, guint64 frame);

/// A `filters` item named `mine`, with taps that only the element with `camera=NUMBER` has.
std::string own_taps(int camera);

/// Holds metas to the reference. Any thread may call it.
///
/// The filters, grid and region are those that the meta names, so they may change at any time.
class Audit {
 public:
  /// Checks each buffer that reaches a sink. The audit must outlive the last one.
  void watch_sinks(GstElement* bin);

  void check(GstBuffer* buffer);

  guint64 buffers() const { return buffers_; }
  guint64 metas() const { return metas_; }

  /// How many metas have named that route.
  guint64 metas_by(const std::string& memory) const;

  /// The first thing that was wrong, or "".
  std::string fault() const;

 private:
  void check(const Ref<GstResidualResult>& result, GstBuffer* buffer);

  std::atomic<guint64> buffers_ = 0;
  std::atomic<guint64> metas_ = 0;

  mutable std::mutex mutex_;  // Guards all below.
  std::map<std::string, std::vector<FilterSums>> references_;
  std::map<std::string, guint64> routes_;
  std::string fault_;
};

}  // namespace residual::test
