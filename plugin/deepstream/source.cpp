#include "deepstream/source.hpp"

namespace residual::gst {

/// The events' names and flags differ between releases of DeepStream, and their numbers do not.
std::optional<SourceEvent> parse_source_event(GstEvent* event) {
  using Kind = SourceEvent::Kind;
  constexpr int kFirstNumber = 400;
  const int number = (GST_EVENT_TYPE(event) >> GST_EVENT_NUM_SHIFT) - kFirstNumber;
  if (number < 0 || number > int(Kind::Caps)) return std::nullopt;

  SourceEvent parsed = {Kind(number), 0, nullptr};
  const GstStructure* fields = gst_event_get_structure(event);
  const char* pad = parsed.kind == Kind::Caps ? "stream-id" : "source-id";
  if (fields == nullptr || !gst_structure_get_uint(fields, pad, &parsed.pad)) return std::nullopt;
  if (gst_structure_has_field_typed(fields, "segment", GST_TYPE_SEGMENT)) {
    parsed.segment =
        static_cast<GstSegment*>(g_value_get_boxed(gst_structure_get_value(fields, "segment")));
  }
  return parsed;
}

std::optional<SourceEvent> MuxerWatch::saw(GstEvent* event) {
  const std::optional<SourceEvent> parsed = parse_source_event(event);
  // Every source has a segment, which a demuxer turns back into the usual event.
  if (parsed && parsed->kind == SourceEvent::Kind::Segment) pads_.insert(parsed->pad);
  return parsed;
}

bool MuxerWatch::is_only_camera(Source source, guint capacity) {
  if (pads_.empty()) return capacity <= 1;
  if (!(source == Source{})) return false;
  if (!first_began_alone_) first_began_alone_ = capacity <= 1;
  return *first_began_alone_;
}

}  // namespace residual::gst
