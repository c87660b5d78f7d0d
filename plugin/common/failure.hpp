#pragma once

#include <gst/residual/residual.h>

#include <exception>
#include <string>

#include "residual/error.hpp"

namespace residual::gst {

/// An Error that knows its domain and code on the bus.
class Failure : public Error {
 public:
  Failure(GstResidualError code, const std::string& message)
      : Error(message), domain_(GST_RESIDUAL_ERROR), code_(code) {}
  Failure(GstResourceError code, const std::string& message)
      : Error(message), domain_(GST_RESOURCE_ERROR), code_(code) {}

  GQuark domain() const { return domain_; }
  int code() const { return code_; }

 private:
  GQuark domain_;
  int code_;
};

/// Posts an error, or a warning. Unless it is a Failure, its domain is GST_RESIDUAL_ERROR.
void post_error(GstElement* element, const std::exception& error,
                GstMessageType severity = GST_MESSAGE_ERROR);

/// Runs `work` on behalf of a C callback. If it throws, posts the error and returns false.
template <typename Work>
bool guarded(GstElement* element, Work&& work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    post_error(element, error);
    return false;
  }
}

/// Returns what `work` does, and gives `code` to an Error that it throws.
template <typename Work>
auto failing_as(GstResidualError code, const std::string& prefix, Work&& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Failure(code, prefix + error.what());
  }
}

}  // namespace residual::gst
