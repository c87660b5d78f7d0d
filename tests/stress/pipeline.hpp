#pragma once

#include <condition_variable>

#include "stress/audit.hpp"

namespace residual::test {

/// What a pipeline's bus has said.
struct News {
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
  std::vector<std::string> infos;
  bool ended = false;
};

/// A seekable source of the audit's pictures, followed by some elements. Every sink is audited.
class Pipeline {
 public:
  /// The source ends after `frames`, or never. Throws Error if `elements` cannot be parsed.
  explicit Pipeline(const std::string& elements, int frames = -1);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  GstElement* get() const { return pipeline_.get(); }
  Ref<GstElement> element(const char* name) const;
  Audit& audit() { return audit_; }

  /// Makes the source renegotiate.
  void reshape(int shape) const;

  /// Gives the source a pool of exactly two buffers: the one that is offered, or else its own.
  void use_two_buffers(bool offered) const;

  /// Plays until the end or an error, and stops. Throws Error if neither comes.
  News run();

  /// All that was said since this was last asked.
  News take_news();

 private:
  void hear(GstMessage* message);

  Audit audit_;
  std::mutex mutex_;
  std::condition_variable heard_;
  News news_;  // Guarded by mutex_.
  Ref<GstElement> pipeline_;
};

/// `residualoverlay`, or `identity` in a build without it.
std::string overlay_element();

}  // namespace residual::test
