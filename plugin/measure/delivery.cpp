#include "measure/delivery.hpp"

#include <utility>

#include "common/buffers.hpp"
#include "common/failure.hpp"
#include "meta/result.hpp"

namespace residual::gst {
namespace {

Ref<GstResidualResult> collect(Job& job, GstElement* element) {
  FrameSums sums;
  job.engine->collect(sums);
  job.hold.reset();
  job.info.copied_bytes += sums.copied_bytes;

  std::string camera = job.settings->camera;
  if (camera.empty()) camera = Ref<gchar>(gst_element_get_name(element)).get();
  return Ref<GstResidualResult>(make_result(
      {std::move(camera), job.info, job.settings->request.bank, std::move(sums.filters)}));
}

void post_result(GstElement* element, GstResidualResult* result) {
  const GstResidualInfo* info = gst_residual_result_get_info(result);
  Ref<GstStructure> fields(gst_structure_new(kResultMessage, "camera", G_TYPE_STRING, info->camera,
                                             "frame", G_TYPE_UINT64, info->frame, "timestamp",
                                             G_TYPE_UINT64, info->pts, nullptr));
  for (auto* name = gst_residual_measure_names(); *name != nullptr; ++name) {
    double value = 0;
    if (gst_residual_result_get_measure(result, *name, GST_RESIDUAL_ALL_TILES, &value)) {
      gst_structure_set(fields.get(), *name, G_TYPE_DOUBLE, value, nullptr);
    }
  }
  gst_structure_set(fields.get(), kResultField, GST_TYPE_RESIDUAL_RESULT, result, nullptr);
  gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), fields.release()));
}

void attach_result(Job& job, GstElement* element, Stats& stats) {
  const Ref<GstResidualResult> result = collect(job, element);
  job.buffer = make_meta_writable(std::move(job.buffer));
  gst_buffer_add_residual_meta(job.buffer.get(), result.get());
  stats.count_result(job.info.copied_bytes, std::chrono::steady_clock::now() - job.arrival);
  if (job.settings->post_messages) post_result(element, result.get());
}

}  // namespace

GstFlowReturn deliver(Job job, GstElement* element, GstPad* source, Stats& stats) noexcept {
  if (job.engine != nullptr && !guarded(element, [&] { attach_result(job, element, stats); })) {
    return GST_FLOW_ERROR;
  }
  return gst_pad_push(source, job.buffer.release());
}

}  // namespace residual::gst
