#pragma once

#include <gst/residual/residual.h>

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/analysis.hpp"
#include "core/measures.hpp"
#include "deepstream/source.hpp"

/// The inside of a result. It is for this project's plugin, and is not installed.
namespace residual::gst {

/// The name of the element message that carries a result, and of the field that holds it there and
/// in the meta.
inline constexpr const char* kResultMessage = "residual";
inline constexpr const char* kResultField = "result";

struct DetectedObject {
  std::string class_name;
  GstResidualObject info;  ///< Its `class_name` is the one above, once that has stopped moving.
};

/// What `objects` gives for a frame.
struct Objects {
  std::vector<DetectedObject> measured;
  std::vector<Sums> sums;   ///< As Outcome::boxes.
  std::size_t skipped = 0;  ///< Those past the limit.
};

struct Measurement {
  std::string camera;
  /// Its `camera` is the one above, and its other strings are static.
  GstResidualInfo info;
  Bank bank;
  std::vector<FilterSums> sums;
  Evidence evidence = {};
  /// The evidence that the element's own properties asked for. The record leaves out the rest, so
  /// that it does not grow with what some reader needs.
  Extras recorded = {};
  std::vector<float> features = {};
  std::optional<Objects> objects = std::nullopt;
  gint64 time = g_get_real_time();              ///< When it was made, in microseconds since 1970.
  std::optional<Source> source = std::nullopt;  ///< If it was measured in a batch.
  bool after_muxer = false;  ///< Set where the muxer's batches could not be read.
  guint32 measured_by = 0;   ///< Tells one `residual` from another, whatever its `camera` is.
  guint64 serial = 0;        ///< Higher for each later one in this process.

  const Sums& object_sums(std::size_t object, std::size_t filter) const {
    return objects.value().sums[object * bank.size() + filter];
  }

  std::vector<Measure> object_measures(std::size_t object) const {
    std::vector<FilterSums> totals(bank.size());
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i].total = object_sums(object, i);
    return all_measures(bank, totals, {});
  }
};

using SharedMeasurement = std::shared_ptr<const Measurement>;

}  // namespace residual::gst

struct _GstResidualResult {
  GObject parent;
  residual::gst::SharedMeasurement measurement;
  GstResidualHealthState health;
  gchar** alarms;
};

namespace residual::gst {

// These are inline so that the library need not export them to the plugin. Each returns a new
// reference.

inline GstResidualResult* new_result(SharedMeasurement measurement) {
  auto* result = static_cast<GstResidualResult*>(g_object_new(GST_TYPE_RESIDUAL_RESULT, nullptr));
  result->measurement = std::move(measurement);
  return result;
}

/// It shares the measurement of `result`.
inline GstResidualResult* with_health(GstResidualResult* result, GstResidualHealthState health,
                                      const gchar* const* alarms) {
  GstResidualResult* judged = new_result(result->measurement);
  judged->health = health;
  judged->alarms = g_strdupv(const_cast<gchar**>(alarms));
  return judged;
}

/// RFC 3339 in UTC. Its width is fixed, so it sorts as text.
inline std::string describe_time(gint64 microseconds) {
  g_autoptr(GDateTime) second = g_date_time_new_from_unix_utc(microseconds / G_USEC_PER_SEC);
  g_autoptr(GDateTime) time = g_date_time_add(second, microseconds % G_USEC_PER_SEC);
  g_autofree gchar* text = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S.%fZ");
  return text;
}

inline const Measurement& measurement_of(GstResidualResult* result) {
  return *result->measurement;
}

}  // namespace residual::gst
