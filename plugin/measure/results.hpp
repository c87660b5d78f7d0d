#pragma once

#include "measure/job.hpp"
#include "measure/sums_pool.hpp"

/// The results of a job. All that does not need the sums is done while the GPU computes them.
namespace residual::gst {

/// What one element's results have in common, from its start to its stop.
struct Maker {
  guint32 id = gst_util_seqnum_next();  ///< Measurement::measured_by.
  std::shared_ptr<SumsPool> pool = std::make_shared<SumsPool>();
};

/// Makes each frame's result, with its labels, and puts that in a meta on the buffer, which must be
/// writable. It also makes room for the outcomes.
void begin_results(Job& job, const Maker& maker, const std::string& camera, Route route);

/// Moves the outcomes into the results.
void complete_results(Job& job);

/// Gives the results to whoever does not read the meta: DeepStream's users, the detectors' metas,
/// and the bus.
void publish_results(GstElement* element, Job& job);

}  // namespace residual::gst
