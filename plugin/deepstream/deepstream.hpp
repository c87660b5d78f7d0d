#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/failure.hpp"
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
};

/// Empty if the buffer has not been through a muxer. It warns of cameras that share a pad.
std::optional<Batch> batch_of(GstBuffer* buffer, Warnings& warnings);

/// Appends the frame's objects that are wanted. With `user_meta`, their results go back as such.
void find_objects(GstBuffer* buffer, guint slot, const ObjectChoice& wanted, bool user_meta,
                  Detections& found);

/// As a user meta of the frame. Before a muxer, it is a meta that the muxer turns into one.
void add_record(GstBuffer* buffer, Slot slot, GstResidualResult* result);

/// Gives this health to every record of the same measurement as `result`.
void set_health(GstBuffer* buffer, Slot slot, GstResidualResult* result,
                GstResidualHealthState health, const gchar* const* alarms);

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
