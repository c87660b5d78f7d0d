#pragma once

#include "measure/intake.hpp"

namespace residual::gst {

/// How a residual becomes a GRAY8 sample: `gain * residual + offset`, rounded and clamped.
struct Tone {
  double gain = 0;
  double offset = 0;
};

/// Stores the residual of the settings' one filter. Throws Failure if there is none.
void filter_frame(Intake& intake, GstBuffer* buffer, ResidualMatrix& matrix);

/// `info` is GRAY8 or GRAY16_LE, of the matrix's size. GRAY16_LE is `residual + 32768`, clamped.
Ref<GstBuffer> to_picture(const ResidualMatrix& matrix, const GstVideoInfo& info, const Tone& tone);

}  // namespace residual::gst
