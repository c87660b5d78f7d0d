#pragma once

#include <gst/residual/residual.h>

#include <string>
#include <vector>

#include "common/ref.hpp"

/// For readers whose `measure` property picks one. Its values index gst_residual_measure_names().
namespace residual::gst {

/// Registers that property's enum, while a class is initialised.
GType measure_type(const char* type_name);

int measure_index(const std::string& measure);

/// Whether `residual` must be asked to keep the previous frame for it.
inline bool is_of_change(const std::string& measure) {
  return measure == "motion" || measure == "temporal_noise";
}

/// The result of the nearest `residual` upstream that has the measure, or null if there is none.
/// A result may lack it for the moment. Throws Failure if its filters can never give it.
GstResidualResult* result_with(const std::vector<Ref<GstResidualResult>>& results,
                               const std::string& measure);

}  // namespace residual::gst
