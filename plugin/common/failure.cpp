#include "common/failure.hpp"

#include <utility>

namespace residual::gst {
namespace {

std::pair<GQuark, int> classify(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) {
    return {failure->domain(), failure->code()};
  }
  const bool cuda = dynamic_cast<const CudaError*>(&error) != nullptr;
  return {GST_RESIDUAL_ERROR, cuda ? GST_RESIDUAL_ERROR_CUDA : GST_RESIDUAL_ERROR_FAILED};
}

}  // namespace

void post_error(GstElement* element, const std::exception& error, GstMessageType severity) {
  const auto [domain, code] = classify(error);
  gst_element_message_full(element, severity, domain, code, g_utf8_make_valid(error.what(), -1),
                           nullptr, __FILE__, __func__, __LINE__);
}

}  // namespace residual::gst
