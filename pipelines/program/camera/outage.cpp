#include "camera/outage.hpp"

#include <gio/gio.h>

#include "camera/hooks.hpp"
#include "common/elements.hpp"

namespace residual::runner {
namespace {

constexpr guint kLowestStatus = 100;
constexpr guint kForbidden = 403;

/// The status of an RTSP or HTTP server's answer, or 0.
guint status_code(GstMessage* error) {
  const GstStructure* details = nullptr;
  gst_message_parse_error_details(error, &details);
  guint code = 0;
  for (const char* field : {"rtsp-status-code", "http-status-code"}) {
    if (details != nullptr) gst_structure_get_uint(details, field, &code);
  }
  return code;
}

}  // namespace

Outage outage_from(GstMessage* message) {
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(message, &error, nullptr);
  const auto is = [&](GQuark domain, int code) { return g_error_matches(error, domain, code); };
  const std::string text = describe(message);
  const guint status = status_code(message);

  if (is(GST_RESIDUAL_ERROR, GST_RESIDUAL_ERROR_CUDA)) return {Cause::Cuda, text};
  if (is(GST_RESIDUAL_ERROR, GST_RESIDUAL_ERROR_UNAVAILABLE)) return {Cause::NoGpu, text};
  if (is(G_TLS_ERROR, G_TLS_ERROR_BAD_CERTIFICATE)) return {Cause::Certificate, text};
  // A file with only sound gets this too, since no decoder is plugged in for sound.
  if (is(GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN)) {
    if (matches("text/html", text)) {
      return {Cause::Error, "it is a web page; give the address of the stream or picture itself"};
    }
    // The first lines name the pipeline, which would make each attempt's reason a new one.
    const auto missing = text.find("Missing ");
    return {Cause::Error, "it has no video track, or none that can be decoded here: " +
                              (missing == std::string::npos
                                   ? error->message
                                   : text.substr(missing, text.find('\n', missing) - missing))};
  }

  GstObject* sender = GST_MESSAGE_SRC(message);
  const bool is_network =
      GST_IS_ELEMENT(sender) && has_class(GST_ELEMENT(sender), "Source/Network");
  if (!is_network || error->domain != GST_RESOURCE_ERROR) return {Cause::Error, text};
  // These are libsoup 2's own failures, with no answer. diagnose_connection() finds their cause.
  if (status != 0 && status < kLowestStatus) return {Cause::Error, text};
  if (error->code == GST_RESOURCE_ERROR_NOT_AUTHORIZED || status == kForbidden) {
    return {Cause::Login, "the login was refused; check the user and the password: " + text};
  }
  // An SRT server need not say why.
  if (matches("Peer rejected", text)) {
    return {Cause::Rejected, "the server refused; check `streamid` and `passphrase`: " + text};
  }
  // rtspsrc says no more than "Generic error".
  if (matches("Failed to connect", text)) {
    return {Cause::Unreachable,
            "nothing answers; check the address, the port and the network: " + text};
  }
  return {status != 0 ? Cause::Rejected : Cause::Unreachable, text};
}

}  // namespace residual::runner
