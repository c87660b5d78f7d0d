#include "stress/audit.hpp"

namespace residual::test {
namespace {

Request request_in(GstResidualResult* result) {
  const GstResidualInfo& info = *gst_residual_result_get_info(result);
  std::vector<Filter> filters;
  for (int i = 0; i < gst_residual_result_get_n_filters(result); ++i) {
    const std::string name = gst_residual_result_get_filter_name(result, i);
    filters.push_back(name == "mine" ? Filter(name, {{1, std::stoi(info.camera)}, {0, -2}})
                                     : preset(name).front());
  }
  return {Bank(filters),
          {info.grid_columns, info.grid_rows},
          Rect{info.region_x, info.region_y, info.region_width, info.region_height}};
}

/// Equal for results that must have equal sums.
std::string describe(GstResidualResult* result, guint64 key) {
  const GstResidualInfo& info = *gst_residual_result_get_info(result);
  std::string text = "picture " + std::to_string(key) + " of camera " + info.camera + ":";
  for (const int number : {info.grid_columns, info.grid_rows, info.region_x, info.region_y,
                           info.region_width, info.region_height}) {
    text.append(" ").append(std::to_string(number));
  }
  for (int i = 0; i < gst_residual_result_get_n_filters(result); ++i) {
    text.append(" ").append(gst_residual_result_get_filter_name(result, i));
  }
  return text;
}

}  // namespace

const Picture& picture_at(guint64 key) {
  static const std::vector<Picture> all = [] {
    std::vector<Picture> pictures;
    for (unsigned seed = 0; seed < kPicturesPerShape; ++seed) {
      pictures.push_back(noise_picture("GRAY8", 64, 48, seed));
      pictures.push_back(noise_picture("NV12", 96, 40, seed));
      pictures.push_back(noise_picture("BGRx", 37, 29, seed));
    }
    return pictures;
  }();
  return all.at(key);
}

guint64 picture_key(int shape, guint64 frame) {
  return frame % kPicturesPerShape * kShapes + shape;
}

std::string own_taps(int camera) {
  return "mine: [[1," + std::to_string(camera) + "],[0,-2]]";
}

void Audit::watch_sinks(GstElement* bin) {
  static constexpr auto probe = [](GstPad*, GstPadProbeInfo* info, gpointer audit) {
    static_cast<Audit*>(audit)->check(GST_PAD_PROBE_INFO_BUFFER(info));
    return GST_PAD_PROBE_OK;
  };
  const auto watch = [](const GValue* sink, gpointer audit) {
    const Ref<GstPad> pad(
        gst_element_get_static_pad(GST_ELEMENT(g_value_get_object(sink)), "sink"));
    gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, probe, audit, nullptr);
  };
  g_autoptr(GstIterator) sinks = gst_bin_iterate_sinks(GST_BIN(bin));
  gst_iterator_foreach(sinks, watch, this);
}

void Audit::check(GstBuffer* buffer) {
  gpointer position = nullptr;
  while (GstResidualMeta* meta = gst_buffer_iterate_residual_meta(buffer, &position)) {
    check(Ref<GstResidualResult>(g_object_ref(gst_residual_meta_get_result(meta))), buffer);
    ++metas_;
  }
  ++buffers_;
}

void Audit::check(const Ref<GstResidualResult>& result, GstBuffer* buffer) {
  const Picture& picture = picture_at(GST_BUFFER_OFFSET(buffer));
  const GstResidualInfo& info = info_of(result);
  const std::string text = describe(result.get(), GST_BUFFER_OFFSET(buffer));
  const bool labelled = info.pts == GST_BUFFER_PTS(buffer) && info.format == picture.format &&
                        info.width == picture.width && info.height == picture.height;
  const std::vector<FilterSums> sums = sums_of(result);

  const std::lock_guard lock(mutex_);
  ++routes_[info.memory];
  std::vector<FilterSums>& reference = references_[text];
  if (reference.empty()) reference = expected_sums(picture, request_in(result.get()));
  if (!fault_.empty() || (labelled && sums == reference)) return;
  fault_ = (labelled ? "wrong sums for " : "another frame's meta on ") + text + ", by the route " +
           info.memory;
}

guint64 Audit::metas_by(const std::string& memory) const {
  const std::lock_guard lock(mutex_);
  const auto found = routes_.find(memory);
  return found != routes_.end() ? found->second : 0;
}

std::string Audit::fault() const {
  const std::lock_guard lock(mutex_);
  return fault_;
}

}  // namespace residual::test
