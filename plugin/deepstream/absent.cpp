// Takes the place of the rest in a build that lacks DeepStream's headers.

#include "deepstream/deepstream.hpp"

namespace residual::gst::deepstream {

std::string load() {
  return "this build was made without DeepStream's gstnvdsmeta.h";
}

std::optional<Batch> batch_of(GstBuffer*, Warnings&) {
  return std::nullopt;
}

Attachments attachments_of(GstBuffer*, guint) {
  return {};
}

void find_objects(GstBuffer*, guint, const ObjectChoice&, bool, Detections&) {}
void add_record(GstBuffer*, Slot, GstResidualResult*) {}
void set_health(GstBuffer*, Slot, GstResidualResult*, GstResidualHealthState, const gchar* const*) {
}
void add_payload(GstBuffer*, Slot, const std::string&, guint) {}
void add_caption(GstBuffer*, guint, const std::string&) {}

}  // namespace residual::gst::deepstream
