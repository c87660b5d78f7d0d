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

GstDebugCategory* common_debug() {
  static GstDebugCategory* const category = [] {
    GstDebugCategory* made = nullptr;
    GST_DEBUG_CATEGORY_INIT(made, "residualcommon", 0, "Residual pools and allocators");
    return made;
  }();
  return category;
}

WeakElement::WeakElement(GstElement* element)
    : reference_(new GWeakRef(), [](GWeakRef* reference) {
        g_weak_ref_clear(reference);
        delete reference;
      }) {
  g_weak_ref_set(reference_.get(), element);
}

Ref<GstElement> WeakElement::lock() const {
  return Ref<GstElement>(GST_ELEMENT(g_weak_ref_get(reference_.get())));
}

void post_error(GstElement* element, const std::exception& error, GstMessageType severity,
                Origin origin) {
  const auto [domain, code] = classify(error);
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) origin = failure->origin();
  gst_element_message_full(element, severity, domain, code, g_utf8_make_valid(error.what(), -1),
                           nullptr, origin.file, origin.function, origin.line);
}

void post_error(const WeakElement& element, const std::exception& error, GstMessageType severity,
                Origin origin) {
  if (const Ref<GstElement> alive = element.lock()) {
    post_error(alive.get(), error, severity, origin);
  } else {
    GST_CAT_WARNING(common_debug(), "%s", error.what());
  }
}

void Warnings::post_once(const Failure& warning) {
  if (posted_.insert(warning.what()).second) post_error(element_, warning, GST_MESSAGE_WARNING);
}

cuda::WarningHandler post_warnings_for(GstElement* element) {
  return [weak = WeakElement(element)](const CudaError& error) {
    post_error(weak, error, GST_MESSAGE_WARNING);
  };
}

}  // namespace residual::gst
