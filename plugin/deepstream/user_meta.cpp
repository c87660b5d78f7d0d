// What this plugin attaches to DeepStream's frames and objects.

#include <nvdsmeta_schema.h>

#include <cstring>
#include <utility>

#include "common/ref.hpp"
#include "deepstream/library.hpp"

namespace residual::gst::deepstream {
namespace {

/// NUL-terminated JSON, which any binding can read. The result that it was made from lies just
/// before the text, for our own readers. Copies share both.
struct Record {
  static gpointer make(GstResidualResult* result, const Ref<gchar>& json) {
    const gsize bytes = std::strlen(json.get()) + 1;
    auto* record = static_cast<Record*>(g_atomic_rc_box_alloc(sizeof(Record) + bytes));
    record->result = g_object_ref(result);
    return std::memcpy(record + 1, json.get(), bytes);
  }

  static gpointer make(GstResidualResult* result) {
    return make(result,
                Ref<gchar>(gst_residual_result_to_json(result, GST_RESIDUAL_RECORD_DEFAULT)));
  }

  static Record* behind(gpointer text) { return static_cast<Record*>(text) - 1; }

  static gpointer copy(gpointer text, gpointer /*user_data*/) {
    g_atomic_rc_box_acquire(behind(text));
    return text;
  }

  static void release(gpointer text, gpointer /*user_data*/) {
    g_atomic_rc_box_release_full(behind(text), [](gpointer record) {
      g_object_unref(static_cast<Record*>(record)->result);
    });
  }

  GstResidualResult* result;
};

/// An NvDsPayload, whose text follows it.
struct Payload {
  static gpointer make(std::string_view text, guint component) {
    auto* made = static_cast<NvDsPayload*>(g_malloc0(sizeof(NvDsPayload) + text.size() + 1));
    made->payload = std::memcpy(made + 1, text.data(), text.size());
    made->payloadSize = text.size();
    made->componentId = component;
    return made;
  }

  static gpointer copy(gpointer data, gpointer /*user_data*/) {
    const auto* from = static_cast<NvDsPayload*>(data);
    return make({static_cast<const char*>(from->payload), from->payloadSize}, from->componentId);
  }

  static void release(gpointer data, gpointer /*user_data*/) { g_free(data); }
};

// An NvDsMeta's callbacks are given its data, but a user meta's are given the user meta.

template <typename Kind>
gpointer copy_user_meta(gpointer meta, gpointer /*user_data*/) {
  return Kind::copy(static_cast<NvDsUserMeta*>(meta)->user_meta_data, nullptr);
}

template <typename Kind>
void release_user_meta(gpointer meta, gpointer /*user_data*/) {
  gpointer data = std::exchange(static_cast<NvDsUserMeta*>(meta)->user_meta_data, nullptr);
  if (data != nullptr) Kind::release(data, nullptr);
}

template <typename Kind>
NvDsUserMeta* new_user_meta(const LockedBatch& batch, NvDsMetaType type, gpointer data) {
  NvDsUserMeta* meta = library()->new_user_meta(batch.get());
  meta->user_meta_data = data;
  meta->base_meta.meta_type = type;
  meta->base_meta.copy_func = copy_user_meta<Kind>;
  meta->base_meta.release_func = release_user_meta<Kind>;
  return meta;
}

/// Attaches `Kind::make(arguments...)` to a frame, on either side of a muxer.
template <typename Kind, typename... Arguments>
void attach(GstBuffer* buffer, Slot slot, NvDsMetaType type, const Arguments&... arguments) {
  if (slot) {
    const LockedBatch batch(buffer);
    NvDsFrameMeta& frame = batch.frame(*slot);
    library()->add_to_frame(&frame, new_user_meta<Kind>(batch, type, Kind::make(arguments...)));
    return;
  }
  NvDsMeta* meta =
      library()->add_gst_meta(buffer, Kind::make(arguments...), nullptr, Kind::copy, Kind::release);
  meta->meta_type = type;
  meta->gst_to_nvds_meta_transform_func = copy_user_meta<Kind>;
  meta->gst_to_nvds_meta_release_func = release_user_meta<Kind>;
}

/// Another program can use our type for text of its own, which has no result before it.
bool is_our_record(const NvDsUserMeta& meta) {
  return meta.base_meta.meta_type == library()->record_type &&
         meta.base_meta.release_func == release_user_meta<Record>;
}

}  // namespace

void add_record(GstBuffer* buffer, Slot slot, GstResidualResult* result) {
  if (library() != nullptr) attach<Record>(buffer, slot, library()->record_type, result);
}

void add_object_record(const Detection& detection, GstResidualResult* result, int object) {
  auto* meta = static_cast<NvDsObjectMeta*>(detection.meta);
  gpointer text =
      Record::make(result, Ref<gchar>(gst_residual_result_object_to_json(result, object)));
  const LockedBatch batch(meta->base_meta.batch_meta);
  library()->add_to_object(meta, new_user_meta<Record>(batch, library()->object_type, text));
}

void set_health(GstBuffer* buffer, Slot slot, GstResidualResult* result,
                GstResidualHealthState health, const gchar* const* alarms) {
  if (library() == nullptr) return;
  const auto replace = [&](gpointer& text) {
    if (Record::behind(text)->result->measurement != result->measurement) return;
    const Ref<GstResidualResult> judged(with_health(result, health, alarms));
    Record::release(std::exchange(text, Record::make(judged.get())), nullptr);
  };
  gpointer position = nullptr;
  while (NvDsMeta* meta = next_meta(buffer, library()->record_type, position)) {
    if (meta->freefunc == Record::release) replace(meta->meta_data);
  }
  if (!slot) return;
  const LockedBatch batch(buffer);
  for_each<NvDsUserMeta>(batch.frame(*slot).frame_user_meta_list, [&](NvDsUserMeta& meta) {
    if (is_our_record(meta)) replace(meta.user_meta_data);
  });
}

Attachments attachments_of(GstBuffer* buffer, guint slot) {
  constexpr auto kCarrier = NvDsMetaType(NVDS_BUFFER_GST_AS_FRAME_USER_META);
  Attachments found;
  const LockedBatch batch(buffer);
  for_each<NvDsUserMeta>(batch.frame(slot).frame_user_meta_list, [&](const NvDsUserMeta& meta) {
    if (is_our_record(meta)) found.records.push_back(Record::behind(meta.user_meta_data)->result);
    if (meta.base_meta.meta_type == kCarrier && meta.user_meta_data != nullptr) {
      found.carriers.push_back(GST_BUFFER_CAST(meta.user_meta_data));
    }
  });
  return found;
}

void add_payload(GstBuffer* buffer, Slot slot, const std::string& text, guint component) {
  if (library() != nullptr) attach<Payload>(buffer, slot, NVDS_PAYLOAD_META, text, component);
}

void add_caption(GstBuffer* buffer, guint slot, const std::string& text) {
  static char font[] = "Sans";  // DeepStream frees the text, but not this.
  constexpr guint kMargin = 16;
  const LockedBatch batch(buffer);
  NvDsFrameMeta& frame = batch.frame(slot);
  NvDsDisplayMeta* display = library()->new_display_meta(batch.get());
  display->num_labels = 1;
  NvOSD_TextParams& label = display->text_params[0];
  label.display_text = g_strdup(text.c_str());
  label.x_offset = label.y_offset = kMargin;
  label.font_params = {font, 16, {1, 1, 1, 1}};
  label.set_bg_clr = TRUE;
  label.text_bg_clr = {0.75, 0, 0, 1};
  library()->add_display_meta(&frame, display);
}

}  // namespace residual::gst::deepstream
