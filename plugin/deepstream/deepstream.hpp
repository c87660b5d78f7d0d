#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deepstream/source.hpp"
#include "objects/detection.hpp"

/// DeepStream's metadata, in this project's own types. In a build without its headers, or until its
/// libraries are loaded, nothing is found and nothing is attached. A buffer that is to get anything
/// must be writable.
namespace residual::gst::deepstream {

/// Loads the libraries if they are installed. Returns why it could not, or "".
std::string load();

/// A frame's index among its batch's surfaces. There is none before a muxer.
using Slot = std::optional<guint>;

struct BatchedFrame {
  guint slot;
  Source source;
  GstClockTime pts;
  const char* name;  ///< Null unless the source has one. The buffer owns it.
};

struct Batch {
  std::vector<BatchedFrame> frames;
  guint capacity;
  /// A pad whose frames do not follow each other in time, and so seem to be of two cameras.
  std::optional<guint> shared_pad = std::nullopt;
};

/// Empty if the buffer has not been through a muxer.
std::optional<Batch> batch_of(GstBuffer* buffer);

inline std::string describe_shared_pad(guint pad) {
  return "two cameras seem to be source " + std::to_string(pad) +
         ", and are mixed up. A frame keeps the pad of its first nvstreammux, so give each camera "
         "a sink_N there that no other has";
}

/// Appends the frame's objects that are wanted. With `user_meta`, their results go back as such.
void find_objects(GstBuffer* buffer, guint slot, const ObjectChoice& wanted, bool user_meta,
                  Detections& found);

/// As a user meta of the frame. Before a muxer, it is a meta that the muxer turns into one.
void add_record(GstBuffer* buffer, Slot slot, GstResidualResult* result);

/// Gives every record of the same measurement this result in its place.
void replace_records(GstBuffer* buffer, Slot slot, GstResidualResult* result);

/// What a muxer brought along with a frame, or was attached to it since. The buffer owns them.
struct Attachments {
  std::vector<GstResidualResult*> records;
  /// Empty buffers on which the new muxer keeps the frame's GstMetas, until its demuxer restores
  /// them.
  std::vector<GstBuffer*> carriers;
};

Attachments attachments_of(GstBuffer* buffer, guint slot);

/// For `nvmsgbroker`, which picks payloads by their component's id.
void add_payload(GstBuffer* buffer, Slot slot, const std::string& text, guint component);

/// For `nvdsosd`.
void add_caption(GstBuffer* buffer, guint slot, const std::string& text);

}  // namespace residual::gst::deepstream
