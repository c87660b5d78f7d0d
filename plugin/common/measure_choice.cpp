#include "common/measure_choice.hpp"

#include <vector>

#include "common/failure.hpp"
#include "common/property.hpp"

namespace residual::gst {

GType measure_type(const char* type_name) {
  static const std::vector<GEnumValue> values = [] {
    std::vector<GEnumValue> all;
    for (auto* name = gst_residual_measure_names(); *name != nullptr; ++name) {
      // No single tile has those.
      if (!g_str_has_prefix(*name, "clipped_")) all.push_back({measure_index(*name), *name, *name});
    }
    all.push_back({});
    return all;
  }();
  return enum_type(type_name, values.data());
}

int measure_index(const std::string& measure) {
  int index = 0;
  while (measure != gst_residual_measure_names()[index]) ++index;
  return index;
}

GstResidualResult* result_with(const std::vector<Ref<GstResidualResult>>& results,
                               const std::string& measure) {
  // A first frame has no change, but it has the brightness, which comes from the same filter.
  const char* sign = is_of_change(measure) ? "brightness" : measure.c_str();
  GstResidualResult* nearest = nullptr;
  GstResidualResult* with_measure = nullptr;
  for (const Ref<GstResidualResult>& result : results) {
    nearest = result.get();
    double value = 0;
    if (gst_residual_result_get_measure(nearest, sign, GST_RESIDUAL_ALL_TILES, &value)) {
      with_measure = nearest;
    }
  }
  if (with_measure != nullptr || nearest == nullptr) return with_measure;
  // A measure is also absent if the region is too small or a sum saturates. That is no error, as it
  // may last for one frame only.
  for (gint filter = 0; filter < gst_residual_result_get_n_filters(nearest); ++filter) {
    const auto sums = gst_residual_result_get_sums(nearest, filter, GST_RESIDUAL_ALL_TILES);
    if (sums.count == 0 || sums.saturated) return nearest;
  }
  throw Failure(GST_RESIDUAL_ERROR_FORMAT,
                "`measure` is " + measure + ", which residual did not measure. Add " +
                    (measure == "tenengrad" ? "'sobel-x, sobel-y'" : "'camera'") +
                    " to its filters");
}

}  // namespace residual::gst
