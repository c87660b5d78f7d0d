#pragma once

#include <gst/gst.h>

namespace residual::runner {

/// Lets libav decode each key frame of H.264 without the frames between them.
///
/// A key frame of an open GOP goes on with the count of frames. libav invents those that it then
/// misses, and gst-libav loses the real frame when it frees one of them. So each is renumbered as
/// the first. That changes nothing in a picture that refers to no other.
void renumber_key_frames(GstElement* avdec_h264);

}  // namespace residual::runner
