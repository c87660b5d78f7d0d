#pragma once

#include <gst/gst.h>

#include <optional>
#include <set>
#include <tuple>

/// How DeepStream's muxers tell their cameras apart. None of this needs DeepStream's headers.
namespace residual::gst {

/// Where a frame of a batch came from.
struct Source {
  guint pad = 0;   ///< N of the muxer's sink_N.
  guint view = 0;  ///< A dewarper cuts each frame into several views.

  bool operator==(Source other) const { return pad == other.pad && view == other.view; }
  bool operator<(Source other) const {
    return std::tie(pad, view) < std::tie(other.pad, other.view);
  }
};

/// What a muxer says of one of its pads, in place of the usual event.
struct SourceEvent {
  /// In the order of DeepStream's numbers.
  enum class Kind { Added, Removed, Ended, Segment, Reset, Started, Caps };

  Kind kind;
  guint pad;
  const GstSegment* segment;  ///< The event owns it. It is null for other kinds.
};

std::optional<SourceEvent> parse_source_event(GstEvent* event);

/// Tells a stream of several cameras from that of one. The second has batches too, of one frame,
/// after a demuxer or after a muxer with batch-size=1. Its camera keeps its plain name and files.
class MuxerWatch {
 public:
  /// Returns what the event says, if it is a muxer's.
  std::optional<SourceEvent> saw(GstEvent* event);

  /// How many sources the muxer upstream has had. After a demuxer there are none.
  std::size_t sources() const { return pads_.size(); }

  /// `capacity` is how many frames the batch has room for. That grows as sources are added, and the
  /// first answer then stands, so that a camera never loses its name and baseline.
  bool is_only_camera(Source source, guint capacity);

 private:
  std::set<guint> pads_;
  std::optional<bool> first_began_alone_;
};

}  // namespace residual::gst
