#pragma once

#include "plugin/fixtures.hpp"

namespace residual::test {

/// A picture in device memory, which the plugin takes for GStreamer's CUDA memory. GStreamer's own
/// library does not load on the double, so a program that links this answers in its place.
GstMemory* new_cuda_memory(const Picture& picture);

}  // namespace residual::test
