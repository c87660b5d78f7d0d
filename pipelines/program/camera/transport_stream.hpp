#pragma once

#include <gst/gst.h>

namespace residual::runner {

/// Makes tsdemux flag the first frame after a lost packet as a discontinuity, as RTP's depayloaders
/// do. By itself it only posts a warning, which this takes in place of the application.
void flag_lost_packets(GstElement* tsdemux);

}  // namespace residual::runner
