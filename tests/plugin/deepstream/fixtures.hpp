#pragma once

#include <nlohmann/json.hpp>

#include "plugin/deepstream/muxer.hpp"
#include "plugin/harness.hpp"
#include "plugin/nvmm/jetson.hpp"

namespace residual::test {

using Json = nlohmann::json;
using Kind = gst::SourceEvent::Kind;

/// Elements that take NVMM frames. The caps are those of Jetson::picture, whatever the frames are.
class NvmmStream : public Harness {
 public:
  /// With `pads`, they follow a muxer that has those sources.
  explicit NvmmStream(const std::string& elements, const std::vector<guint>& pads = {})
      : Harness(elements) {
    expect(noise_picture("NV12", 48, 20), "memory:NVMM");
    for (const guint pad : pads) {
      for (const Kind kind : {Kind::Added, Kind::Started, Kind::Segment}) tell(kind, pad);
    }
  }

  void tell(Kind kind, guint pad) const {
    REQUIRE(gst_harness_push_event(raw(), source_event(kind, pad)));
  }

  std::string refusal(Ref<GstBuffer> buffer) const {
    CHECK(push(std::move(buffer)) == GST_FLOW_ERROR);
    return report().text;
  }
};

/// A frame in a surface of its own.
inline MuxerInput input(guint pad, const Picture& picture, GstClockTime pts = 0,
                        const char* name = nullptr) {
  Ref<GstBuffer> buffer = Surface(picture, NVBUF_LAYOUT_PITCH, NVBUF_MEM_CUDA_DEVICE).buffer();
  GST_BUFFER_PTS(buffer.get()) = pts;
  return {pad, std::move(buffer), name};
}

template <typename... Inputs>
std::vector<MuxerInput> inputs(Inputs... each) {
  std::vector<MuxerInput> all;
  (all.push_back(std::move(each)), ...);
  return all;
}

inline std::vector<Ref<GstResidualResult>> results_of(const Ref<GstBuffer>& buffer) {
  std::vector<Ref<GstResidualResult>> all;
  gpointer position = nullptr;
  while (GstResidualMeta* meta = gst_buffer_iterate_residual_meta(buffer.get(), &position)) {
    all.emplace_back(g_object_ref(gst_residual_meta_get_result(meta)));
  }
  return all;
}

inline Json record_of(const Ref<GstResidualResult>& result) {
  return Json::parse(
      Ref<gchar>(gst_residual_result_to_json(result.get(), GST_RESIDUAL_RECORD_DEFAULT)).get());
}

/// A frame's records, as a probe would read them from its user meta.
inline std::vector<Json> user_records(const Ref<GstBuffer>& batch, guint slot) {
  std::vector<Json> records;
  for (const std::string& text :
       user_texts(frame_meta(batch.get(), slot).frame_user_meta_list, "GST_RESIDUAL.RECORD")) {
    records.push_back(Json::parse(text));
  }
  return records;
}

/// One field of each, as JSON.
inline std::string column(const std::vector<Json>& records, const std::string& pointer) {
  Json values = Json::array();
  for (const Json& record : records)
    values.push_back(record.value(Json::json_pointer(pointer), Json()));
  return values.dump();
}

inline std::string column(const Ref<GstBuffer>& buffer, const std::string& pointer) {
  std::vector<Json> records;
  for (const auto& result : results_of(buffer)) records.push_back(record_of(result));
  return column(records, pointer);
}

}  // namespace residual::test
