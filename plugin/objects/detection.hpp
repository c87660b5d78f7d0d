#pragma once

#include <vector>

#include "common/request_text.hpp"
#include "meta/result.hpp"

/// The boxes that detectors leave on a buffer. The buffer must be writable, and ours alone until
/// their results have gone back, so that the metas stay where they are.
namespace residual::gst {

struct Detection {
  std::optional<guint64> id;
  std::string class_name;
  Rect box;  ///< As the detector gave it.

  /// Puts the results of that object of `result` on the detector's meta, in that meta's own way.
  /// It is null if that is not wanted.
  void (*report)(const Detection& self, GstResidualResult* result, int object);
  gpointer meta;
  guint entry = 0;  ///< Which one, if the meta lists several.
};

using Detections = std::vector<Detection>;

// Each appends those that are wanted.

/// From GstVideoRegionOfInterestMeta. Results go back as a parameter named `residual`.
void find_regions(GstBuffer* buffer, const ObjectChoice& wanted, Detections& found);

/// From GstAnalytics, if the build has that. Results go back as a classification.
void find_analytics(GstBuffer* buffer, const ObjectChoice& wanted, Detections& found);

/// The name of a class that is a GQuark, which may be 0.
inline const char* class_named(GQuark quark) {
  return quark != 0 ? g_quark_to_string(quark) : "";
}

}  // namespace residual::gst
