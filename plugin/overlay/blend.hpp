#pragma once

#include <gst/video/video.h>

namespace residual::gst {

/// Lays `drawing` over a frame that is mapped for writing. It is one rectangle of the frame's size,
/// in premultiplied ARGB with no padding.
///
/// gst_video_overlay_composition_blend() does the same, but it unpacks, converts and packs every
/// row, and divides at every pixel. That is too slow for a drawing that covers a live picture.
void blend(GstVideoOverlayComposition* drawing, GstVideoFrame& frame);

}  // namespace residual::gst
