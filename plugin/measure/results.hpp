#pragma once

#include "measure/job.hpp"

/// The results of a job. All that does not need the sums is done while the GPU computes them.
namespace residual::gst {

/// Makes each frame's result, with its labels, and puts that in a meta on the buffer, which must be
/// writable. It also makes room for the outcomes.
void begin_results(Job& job, const std::string& camera, guint32 measured_by, Route route);

/// Moves the outcomes into the results.
void complete_results(Job& job);

/// Gives the results to whoever does not read the meta: DeepStream's users, the detectors' metas,
/// and the bus.
void publish_results(GstElement* element, Job& job);

}  // namespace residual::gst
