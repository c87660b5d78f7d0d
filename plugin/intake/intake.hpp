#pragma once

#include <memory>
#include <string>

#include "deepstream/deepstream.hpp"
#include "intake/settings.hpp"
#include "memory/importer.hpp"
#include "session/session.hpp"

namespace residual::gst {

/// How a frame gets to its arithmetic, and why.
struct RouteChoice {
  Route route = Route::Host;
  std::string processor;  ///< The GPU's name, or the CPU's instruction set.
  std::string reason;

  std::string describe() const;
};

/// The input side of `residual` and `residualimage`: the importer that the caps call for, and the
/// session that the settings call for. Only the streaming thread calls it, and any call may throw.
class Intake {
 public:
  Intake(GstElement* element, GstDebugCategory* category,
         std::shared_ptr<const IntakeSettings> settings);

  const VideoFormat& format() const { return setup_.format; }
  Session& session() const { return *session_; }

  /// Settings for other hardware replace the session, which must be idle. A throw changes nothing.
  void use(std::shared_ptr<const IntakeSettings> settings);

  /// Also does use(), as the settings need suit only the new caps. A throw leaves no caps.
  void set_caps(GstCaps* caps, std::shared_ptr<const IntakeSettings> settings);

  /// Adds to an answer, whose pools get `held` more buffers.
  void propose_allocation(GstQuery* query, guint held);

  /// Drops whatever is remembered about upstream's buffers.
  void forget_buffers();
  void forget_surfaces(guint pad);

  /// Throws Failure unless there are usable caps.
  void require_caps() const;

  Frame import(GstBuffer* buffer);

  /// One frame of a DeepStream batch.
  Frame import(GstBuffer* buffer, const deepstream::Batch& batch,
               const deepstream::BatchedFrame& which);

  /// Asks the session where it will run a batch of this frame. Returns whether choice() changed.
  bool place(const Frame& frame, const Batch& batch, const Analysis& analysis);
  const RouteChoice& choice() const { return choice_; }

 private:
  void change_hardware(const IntakeSettings& settings);
  void log_pools(GstQuery* query) const;

  GstDebugCategory* const category_;
  std::shared_ptr<const IntakeSettings> settings_;
  ImportSetup setup_;
  MakeImporter make_importer_ = nullptr;
  std::unique_ptr<Importer> importer_;  ///< Null until there are usable caps.
  Sampling sampling_;
  std::unique_ptr<Session> session_;
  RouteChoice choice_;
};

}  // namespace residual::gst
