#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "common/video_format.hpp"
#include "memory/routes.hpp"

namespace residual::gst {

/// A buffer's first plane, ready for a session.
struct Frame {
  FrameView view;
  Route route = Route::Host;  ///< The one that it takes if the session gives it to a GPU,
  const char* reason = "";    ///< and why.
  std::shared_ptr<cuda::Device> device;  ///< The GPU that has it. Null for host memory.
  const PixelFormat* format = nullptr;   ///< A row of pixel_formats().
  const char* range = "unknown";
  std::uint64_t copied_bytes = 0;    ///< Copied already, by importing.
  const char* why_copied = "";       ///< The cause of that, and its remedy.
  std::shared_ptr<const void> hold;  ///< Keeps `view` valid, as long as the buffer lives too.
};

/// What an importer has to work with, from one set of caps to the next.
struct ImportSetup {
  GstElement* element = nullptr;
  VideoFormat format;
  std::shared_ptr<cuda::Device> device;  ///< Null if only the CPU is to be used.
  std::string why_no_device;
  MemoryChoice memory = MemoryChoice::Auto;
  bool cache_registrations = true;
};

/// Turns the buffers of one kind of memory into frames. It is used by one thread at a time.
class Importer {
 public:
  virtual ~Importer() = default;

  /// Throws Failure if the buffer cannot be read.
  virtual Frame import(GstBuffer* buffer, const Sampling& sampling) = 0;

  /// One surface of a DeepStream batch, whose sampling is left to the caller. It is empty if this
  /// kind of memory has no surfaces. `pad` is the muxer's. Throws Failure.
  virtual std::optional<Frame> import_surface(GstBuffer* /*buffer*/, guint /*slot*/,
                                              guint /*pad*/) {
    return std::nullopt;
  }

  /// Adds to downstream's answer to an allocation query.
  virtual void propose_allocation(GstQuery* /*query*/) {}

  /// Drops whatever is remembered about upstream's buffers.
  virtual void forget_buffers() {}

  /// The same for the surfaces that came in by one of a muxer's pads.
  virtual void forget_surfaces(guint /*pad*/) {}
};

/// Caps for every format, in every kind of memory that this build can import.
Ref<GstCaps> importable_caps();

/// The choices whose memory suits the back end, or all of them if none does.
Ref<GstCaps> best_of(GstCaps* choices, bool may_use_gpu);

using MakeImporter = std::unique_ptr<Importer> (*)(const ImportSetup&);

/// The importer for the memory that `caps` name. Throws Failure if there is none.
MakeImporter find_importer(const GstCaps* caps);

// One for each kind of memory. The last two are null in a build that lacks their headers.
extern const MakeImporter kHostImporter;
extern const MakeImporter kCudaImporter;
extern const MakeImporter kNvmmImporter;

}  // namespace residual::gst
