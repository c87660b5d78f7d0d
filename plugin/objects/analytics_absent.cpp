// Takes the place of analytics.cpp before GStreamer 1.24.

#include "objects/detection.hpp"

void residual::gst::find_analytics(GstBuffer*, const ObjectChoice&, Detections&) {}
