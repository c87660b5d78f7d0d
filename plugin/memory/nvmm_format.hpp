#pragma once

#include <nvbufsurface.h>

#include "common/video_format.hpp"

/// A surface states its own format, which may differ from that of the caps.
namespace residual::gst {

/// How to take from the surface the samples that `sampling` would take from a frame in the caps'
/// format. Throws Failure if the surface holds another kind of picture than the caps say.
Sampling sampling_in(const NvBufSurfaceParams& surface, const VideoFormat& caps, Sampling sampling);

/// The row of pixel_formats() that the surface is in. If it is not known, the caps are trusted.
const PixelFormat& pixels_in(const NvBufSurfaceParams& surface, const VideoFormat& caps);

/// NVIDIA's elements mark full range in the surface, and often leave it out of the caps.
const char* range_of(const NvBufSurfaceParams& surface, const VideoFormat& caps);

}  // namespace residual::gst
