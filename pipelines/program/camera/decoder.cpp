#include "camera/decoder.hpp"

#include "camera/converter.hpp"
#include "camera/nvidia.hpp"
#include "camera/stills/canvas.hpp"
#include "camera/stills/still_decoder.hpp"
#include "camera/stock_decoders.hpp"
#include "common/elements.hpp"
#include "common/log.hpp"

namespace residual::runner {
namespace {

/// decodebin's GstAutoplugSelectResult, which is in no public header.
enum class Choice : int { Try = 0, Skip = 2 };

/// On the decodebin: the media type of a video track for which there is no decoder.
constexpr const char* kUndecodedKey = "residual-undecoded";

std::string_view media_type_of(const GstCaps* caps) {
  return gst_caps_get_size(caps) > 0 ? gst_structure_get_name(gst_caps_get_structure(caps, 0)) : "";
}

bool is_picture(const GstCaps* caps) {
  return starts_with(media_type_of(caps), "video/") || starts_with(media_type_of(caps), "image/");
}

bool is_container(const GstCaps* caps) {
  GList* all =
      gst_element_factory_list_get_elements(GST_ELEMENT_FACTORY_TYPE_DEMUXER, GST_RANK_MARGINAL);
  GList* fitting = gst_element_factory_list_filter(all, caps, GST_PAD_SINK, FALSE);
  const bool found = fitting != nullptr;
  gst_plugin_feature_list_free(fitting);
  gst_plugin_feature_list_free(all);
  return found;
}

/// Sound and subtitles come out undecoded, and a size past the limit is refused undecoded.
gboolean on_continue(GstElement* decoder, GstPad*, GstCaps* caps, gpointer) noexcept {
  if (!is_picture(caps)) {
    return !matches("^(audio|text|sub\\w+|closedcaption)/", std::string(media_type_of(caps))) ||
           is_container(caps);
  }
  int width = 0;
  int height = 0;
  gst_structure_get(gst_caps_get_structure(caps, 0), "width", G_TYPE_INT, &width, "height",
                    G_TYPE_INT, &height, nullptr);
  try {
    if (width > 0 && height > 0) require_readable_size(width, height);
    return TRUE;
  } catch (const std::exception& error) {
    GST_ELEMENT_ERROR(decoder, STREAM, FORMAT, ("%s", error.what()), (nullptr));
    return FALSE;
  }
}

/// Whether the frames of NVIDIA's decoder can reach the reader with all their bits.
bool can_follow_nvidia(const GstCaps* coded, GstElement* reader) {
  guint depth = 8;
  gst_structure_get_uint(gst_caps_get_structure(coded, 0), "bit-depth-luma", &depth);
  g_autoptr(GstCaps) copied =
      gst_caps_from_string(depth > 8 ? "video/x-raw,format=P010_10LE" : "video/x-raw,format=NV12");
  const char* name = nvmm_converter();
  const Ref<GstElementFactory> converter(name != nullptr ? gst_element_factory_find(name)
                                                         : nullptr);
  return (converter && gst_element_factory_can_src_any_caps(converter.get(), copied)) ||
         reads_nvmm(reader);
}

Choice on_select(GstElement*, GstPad*, GstCaps* caps, GstElementFactory* factory,
                 GstElement* reader) noexcept {
  const std::string_view name = GST_OBJECT_NAME(factory);
  bool suits = true;
  if (name == kStillDecoder || is_for_still_decoder(caps)) {
    suits = name == kStillDecoder && is_for_still_decoder(caps);
  } else if (media_type_of(caps) == "image/jpeg") {
    // Hardware refuses many valid JPEG pictures, and rounds the rest in its own way. NVIDIA's
    // decoders do not all say that they are hardware.
    suits = !starts_with(name, "nv") &&
            !gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_HARDWARE);
  } else if (name == "gdkpixbufdec") {
    suits = media_type_of(caps) != "image/bmp";  // It would fill up one that is cut short.
  } else if (name == "nvv4l2decoder") {
    suits = can_follow_nvidia(caps, reader);
  } else if (g_str_has_suffix(GST_OBJECT_NAME(factory), "alphadecodebin")) {
    suits = false;  // Alpha is never measured, and in GStreamer 1.28 these lose the last frame.
  }
  GST_CAT_DEBUG_OBJECT(debug_category(), reader, "%s %s for %" GST_PTR_FORMAT,
                       suits ? "trying" : "skipping", GST_OBJECT_NAME(factory), caps);
  return suits ? Choice::Try : Choice::Skip;
}

/// A hardware decoder picks its memory before it is linked, so its caps query goes to `residual`.
gboolean on_query(GstElement*, GstPad*, GstElement* asker, GstQuery* query,
                  GstElement* reader) noexcept {
  GstElementFactory* factory = gst_element_get_factory(asker);
  if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS || factory == nullptr ||
      !gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_HARDWARE)) {
    return FALSE;
  }
  const Ref<GstPad> sink = pad_of(reader, "sink");
  g_autoptr(GstCaps) linkable = gst_pad_query_caps(sink.get(), nullptr);
  g_autoptr(GstCaps) known = gst_pad_get_pad_template_caps(sink.get());
  g_autoptr(GstCaps) readable = gst_caps_intersect(linkable, known);
  return gst_element_factory_can_src_any_caps(factory, readable) &&
         gst_pad_query(sink.get(), query);
}

void on_element_added(GstBin*, GstBin*, GstElement* element, gpointer) noexcept {
  adjust_stock_decoder(element);
}

void on_unknown_type(GstElement* decoder, GstPad*, GstCaps* caps, gpointer) noexcept {
  if (!is_picture(caps)) return;
  g_object_set_data_full(G_OBJECT(decoder), kUndecodedKey,
                         g_strdup(std::string(media_type_of(caps)).c_str()), g_free);
}

void on_pad_added(GstElement* decoder, GstPad* pad, GstElement* reader) noexcept {
  if (gst_pad_is_linked(pad_of(reader, "sink").get())) return;
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
  if (caps == nullptr) caps = gst_pad_query_caps(pad, nullptr);
  if (media_type_of(caps) != "video/x-raw" && media_type_of(caps) != "video/x-bayer") return;
  try {
    link_frames(pad, caps, reader);
  } catch (const std::exception& error) {
    GST_ELEMENT_ERROR(decoder, STREAM, FORMAT, ("%s", error.what()), (nullptr));
  }
}

void on_no_more_pads(GstElement* decoder, GstElement* reader) noexcept {
  if (gst_pad_is_linked(pad_of(reader, "sink").get())) return;
  if (const gpointer type = g_object_get_data(G_OBJECT(decoder), kUndecodedKey)) {
    GST_ELEMENT_ERROR(decoder, STREAM, CODEC_NOT_FOUND,
                      ("GStreamer has no decoder for its %s here", static_cast<const char*>(type)),
                      (nullptr));
  } else {
    GST_ELEMENT_ERROR(decoder, STREAM, WRONG_TYPE, ("it has no video track"), (nullptr));
  }
}

}  // namespace

void prepare_decoders() {
  register_still_decoder();
  GList* decoders = gst_element_factory_list_get_elements(
      GST_ELEMENT_FACTORY_TYPE_DECODER | GST_ELEMENT_FACTORY_TYPE_MEDIA_VIDEO, GST_RANK_PRIMARY);
  // Hardware refuses many valid JPEG files, such as progressive ones.
  g_autoptr(GstCaps) jpeg = gst_caps_new_empty_simple("image/jpeg");
  for (GList* item = decoders; item != nullptr; item = item->next) {
    GstElementFactory* factory = GST_ELEMENT_FACTORY(item->data);
    GstPluginFeature* feature = GST_PLUGIN_FEATURE(factory);
    if (gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_HARDWARE) &&
        !gst_element_factory_can_sink_any_caps(factory, jpeg)) {
      gst_plugin_feature_set_rank(feature, gst_plugin_feature_get_rank(feature) + 1);
    }
  }
  gst_plugin_feature_list_free(decoders);
}

void link_decoder(GstElement* decoder, GstElement* reader) {
  // A decodebin that discards the other tracks itself also discards some video, such as VP9 with
  // alpha.
  g_object_set(decoder, "expose-all-streams", TRUE, nullptr);
  g_signal_connect(decoder, "autoplug-continue", G_CALLBACK(on_continue), nullptr);
  g_signal_connect(decoder, "autoplug-select", G_CALLBACK(on_select), reader);
  g_signal_connect(decoder, "autoplug-query", G_CALLBACK(on_query), reader);
  g_signal_connect(decoder, "deep-element-added", G_CALLBACK(on_element_added), nullptr);
  g_signal_connect(decoder, "unknown-type", G_CALLBACK(on_unknown_type), nullptr);
  g_signal_connect(decoder, "pad-added", G_CALLBACK(on_pad_added), reader);
  g_signal_connect(decoder, "no-more-pads", G_CALLBACK(on_no_more_pads), reader);
}

}  // namespace residual::runner
