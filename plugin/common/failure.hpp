#pragma once

#include <gst/residual/residual.h>

#include <exception>
#include <memory>
#include <set>
#include <string>

#include "common/ref.hpp"
#include "residual/cuda.hpp"

namespace residual::gst {

/// `residualcommon` in GST_DEBUG, for code that belongs to no one element.
GstDebugCategory* common_debug();

/// The place in the source that a bus message's debug text names.
struct Origin {
  const char* file;
  const char* function;
  int line;

  /// As a default argument, this is the caller's place.
  static Origin here(const char* file = __builtin_FILE(),
                     const char* function = __builtin_FUNCTION(), int line = __builtin_LINE()) {
    return {file, function, line};
  }
};

/// An Error that knows its domain and code on the bus.
class Failure : public Error {
 public:
  Failure(GstResidualError code, const std::string& message, Origin origin = Origin::here())
      : Error(message), domain_(GST_RESIDUAL_ERROR), code_(code), origin_(origin) {}
  Failure(GstResourceError code, const std::string& message, Origin origin = Origin::here())
      : Error(message), domain_(GST_RESOURCE_ERROR), code_(code), origin_(origin) {}
  Failure(GstStreamError code, const std::string& message, Origin origin = Origin::here())
      : Error(message), domain_(GST_STREAM_ERROR), code_(code), origin_(origin) {}

  GQuark domain() const { return domain_; }
  int code() const { return code_; }
  Origin origin() const { return origin_; }

 private:
  GQuark domain_;
  int code_;
  Origin origin_;
};

/// An element, for something that may outlive it.
class WeakElement {
 public:
  explicit WeakElement(GstElement* element);

  /// Null once the element is gone.
  Ref<GstElement> lock() const;

 private:
  std::shared_ptr<GWeakRef> reference_;
};

/// Posts an error, or a warning. Unless it is a Failure, its domain is GST_RESIDUAL_ERROR.
void post_error(GstElement* element, const std::exception& error,
                GstMessageType severity = GST_MESSAGE_ERROR, Origin origin = Origin::here());

/// Once the element is gone, it goes to the debug log.
void post_error(const WeakElement& element, const std::exception& error,
                GstMessageType severity = GST_MESSAGE_ERROR, Origin origin = Origin::here());

/// For causes that come again with every frame. One thread at a time may call it.
class Warnings {
 public:
  explicit Warnings(GstElement* element) : element_(element) {}

  /// Does nothing if that text has been posted before.
  void post_once(const Failure& warning);

 private:
  GstElement* element_;
  std::set<std::string> posted_;
};

/// For a device that `element` opens.
cuda::WarningHandler post_warnings_for(GstElement* element);

/// Runs `work` on behalf of a C callback. If it throws, posts the error and returns false.
template <typename Poster, typename Work>
bool guarded(const Poster& element, Work&& work, Origin origin = Origin::here()) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    post_error(element, error, GST_MESSAGE_ERROR, origin);
    return false;
  }
}

/// Returns what `work` does, and gives `code` to an Error that it throws.
template <typename Work>
auto failing_as(GstResidualError code, const std::string& prefix, Work&& work,
                Origin origin = Origin::here()) {
  try {
    return work();
  } catch (const Error& error) {
    throw Failure(code, prefix + error.what(), origin);
  }
}

}  // namespace residual::gst
