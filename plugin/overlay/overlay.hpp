#pragma once

#include <gst/video/video.h>

#include <memory>
#include <string>

#include "overlay/drawing.hpp"

GST_DEBUG_CATEGORY_EXTERN(residualoverlay_debug);

namespace residual::gst {

/// The running `residualoverlay`: it remembers the peaks, and puts a drawing on each frame.
/// Only the streaming thread calls it.
class Overlay {
 public:
  /// Throws Failure, saying what to insert, unless the caps are raw video.
  void set_caps(GstCaps* caps);

  /// Draws anew.
  void update(GstResidualResult* result, const OverlayStyle& style);

  /// Puts the latest drawing on a writable buffer: into its pixels where the CPU can reach them,
  /// and otherwise into a meta, if the peer of `source` draws those. Throws Failure if neither.
  void apply(GstBuffer* buffer, GstPad* source);

  void forget_peaks() { peaks_ = {}; }

 private:
  struct Release {
    void operator()(GstVideoOverlayComposition* composition) const {
      gst_video_overlay_composition_unref(composition);
    }
  };

  void raise_peaks(GstResidualResult* result);
  void draw_into(GstBuffer* buffer) const;

  GstVideoInfo info_ = {};
  std::string cannot_draw_;  ///< The cause and the remedy. Empty if the pixels can be drawn on.
  bool peer_draws_ = false;

  std::string view_;
  OverlayStyle style_;
  OverlayPeaks peaks_;
  std::unique_ptr<GstVideoOverlayComposition, Release> composition_;
};

}  // namespace residual::gst
