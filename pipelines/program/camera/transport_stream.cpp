#include "camera/transport_stream.hpp"

#include <cstdlib>
#include <optional>
#include <set>

#include "camera/hooks.hpp"
#include "common/elements.hpp"

namespace residual::runner {
namespace {

/// The identifiers of the tracks that have lost a packet since their last frame. Only the demuxer's
/// streaming thread uses it.
using BrokenTracks = std::shared_ptr<std::set<guint>>;

std::optional<guint> broken_track_in(GstMessage* message) {
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_WARNING) return std::nullopt;
  const GstStructure* details = nullptr;
  gst_message_parse_warning_details(message, &details);
  guint track = 0;
  if (details == nullptr ||
      g_strcmp0(gst_structure_get_string(details, "warning-type"), "continuity-mismatch") != 0 ||
      !gst_structure_get_uint(details, "pid", &track)) {
    return std::nullopt;
  }
  return track;
}

void on_transport_track(GstElement* tsdemux, GstPad* pad, gpointer data) noexcept {
  const char* name = GST_PAD_NAME(pad);  // Such as "video_0_0100".
  if (!starts_with(name, "video_")) return;
  const guint track = std::strtoul(g_strrstr(name, "_") + 1, nullptr, 16);
  add_probe(tsdemux, name, GST_PAD_PROBE_TYPE_BUFFER,
            [track, broken = *static_cast<BrokenTracks*>(data)](GstPad*, GstPadProbeInfo* info) {
              if (broken->erase(track) > 0) {
                info->data = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
                GST_BUFFER_FLAG_SET(info->data, GST_BUFFER_FLAG_DISCONT);
              }
              return GST_PAD_PROBE_OK;
            });
}

}  // namespace

void flag_lost_packets(GstElement* tsdemux) {
  const auto broken = std::make_shared<std::set<guint>>();
  relay_messages(tsdemux, [broken](Message message, GstBus* to_bin) {
    if (const std::optional<guint> track = broken_track_in(message.get())) {
      broken->insert(*track);
    } else {
      gst_bus_post(to_bin, message.release());
    }
  });
  g_signal_connect_data(
      tsdemux, "pad-added", G_CALLBACK(on_transport_track), new BrokenTracks(broken),
      [](gpointer held, GClosure*) { delete static_cast<BrokenTracks*>(held); }, GConnectFlags{});
}

}  // namespace residual::runner
