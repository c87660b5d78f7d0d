#pragma once

#include <gst/residual/residual.h>

#include "common/ref.hpp"
#include "deepstream/deepstream.hpp"
#include "health/monitor.hpp"

/// Converts metas to what the decision logic takes, and its verdicts to metas and bus messages.
namespace residual::gst {

/// The result of the nearest `residual` upstream that measured what the alarms need. Throws
/// Failure, naming what is missing, if none of them will do.
GstResidualResult* find_health_result(const std::vector<Ref<GstResidualResult>>& results);

/// It points into the result.
health::Frame health_frame(GstResidualResult* result);

void set_health(GstBuffer* buffer, deepstream::Slot slot, GstResidualResult* result,
                health::State state, std::optional<health::Alarm> alarm);

/// As the record spells it.
const char* name_of(health::State state);

Ref<GstStructure> describe_evidence(const health::Evidence& evidence);

/// An alarm that was raised or cleared, and the frame at which it was.
struct AlarmReport {
  const health::Event& event;
  const GstResidualInfo& info;
  std::optional<Source> source;
  GstClockTime stream_time;
  health::State state;
};

/// The structure of the "residual-health" message.
GstStructure* to_structure(const AlarmReport& report);

/// With the fields of the runner's events.
std::string to_json(const AlarmReport& report);

}  // namespace residual::gst
