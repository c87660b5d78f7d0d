#include "measure/results.hpp"

#include <atomic>
#include <utility>

namespace residual::gst {
namespace {

std::atomic<guint64> measurements = 0;

/// It may outlive the element.
struct PooledMeasurement : Measurement {
  PooledMeasurement(Measurement labels, std::shared_ptr<SumsPool> home)
      : Measurement(std::move(labels)), pool(std::move(home)) {}
  PooledMeasurement(const PooledMeasurement&) = delete;
  PooledMeasurement& operator=(const PooledMeasurement&) = delete;
  ~PooledMeasurement() { pool->give_back(std::move(sums)); }

  std::shared_ptr<SumsPool> pool;
};

GstResidualInfo describe(const JobFrame& job, Route route, const Settings& settings) {
  const Frame& frame = job.frame;
  const Request& request = settings.analysis.request;
  const Rect region = clip(request.roi, frame.view.width, frame.view.height);
  GstResidualInfo info = {};
  info.frame = job.arrival.number;
  info.pts = job.arrival.pts;
  info.width = frame.view.width;
  info.height = frame.view.height;
  info.format = frame.format->name.c_str();
  info.channel = settings.channel_name(*frame.format);
  info.range = frame.range;
  info.bit_depth = frame.view.sampling.depth;
  info.region_x = region.x;
  info.region_y = region.y;
  info.region_width = region.width;
  info.region_height = region.height;
  info.grid_columns = request.grid.cols;
  info.grid_rows = request.grid.rows;
  info.backend = backend_of(route);
  info.memory = name_of(route);
  info.copied_bytes = frame.copied_bytes;
  return info;
}

void describe_objects(const JobFrame& job, Objects& objects) {
  objects.skipped = job.objects_skipped;
  objects.measured.reserve(job.detections.size());  // So that the names stay where they are.
  for (const Detection& detection : job.detections) {
    const Rect box = clip(detection.box, job.frame.view.width, job.frame.view.height);
    DetectedObject& object = objects.measured.emplace_back();
    object.class_name = detection.class_name;
    object.info = {detection.id.has_value(),
                   detection.id.value_or(0),
                   object.class_name.c_str(),
                   box.x,
                   box.y,
                   box.width,
                   box.height,
                   {}};
  }
}

void post_result(GstElement* element, GstResidualResult* result) {
  const GstResidualInfo* info = gst_residual_result_get_info(result);
  Ref<GstStructure> fields(gst_structure_new(kResultMessage, "camera", G_TYPE_STRING, info->camera,
                                             "frame", G_TYPE_UINT64, info->frame, "timestamp",
                                             G_TYPE_UINT64, info->pts, nullptr));
  if (const std::optional<Source>& source = measurement_of(result).source) {
    gst_structure_set(fields.get(), "source", G_TYPE_UINT, source->pad, nullptr);
  }
  for (auto* name = gst_residual_measure_names(); *name != nullptr; ++name) {
    double value = 0;
    if (gst_residual_result_get_measure(result, *name, GST_RESIDUAL_ALL_TILES, &value)) {
      gst_structure_set(fields.get(), *name, G_TYPE_DOUBLE, value, nullptr);
    }
  }
  gst_structure_set(fields.get(), kResultField, GST_TYPE_RESIDUAL_RESULT, result, nullptr);
  gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), fields.release()));
}

}  // namespace

void begin_results(Job& job, const Maker& maker, const std::string& camera, Route route) {
  const Settings& settings = *job.settings;
  const Request& request = settings.analysis.request;
  for (JobFrame& frame : job.frames) {
    const Camera& seen_by = *frame.arrival.camera;
    frame.measurement = std::make_shared<PooledMeasurement>(
        Measurement{seen_by.label(camera), describe(frame, route, settings), request.bank, {}},
        maker.pool);
    Measurement& measurement = *frame.measurement;
    measurement.info.camera = measurement.camera.c_str();
    measurement.recorded = settings.extras();
    measurement.source = seen_by.source;
    measurement.after_muxer = frame.arrival.after_muxer;
    measurement.measured_by = maker.id;
    measurement.serial = ++measurements;
    if (settings.object_choice.any()) describe_objects(frame, measurement.objects.emplace());
    frame.result.reset(new_result(frame.measurement));
    gst_buffer_add_residual_meta(job.buffer.get(), frame.result.get());
  }
  job.outcomes.resize(job.frames.size());
  for (Outcome& outcome : job.outcomes) {
    outcome.sums = maker.pool->take(request.bank.size(), request.grid.tiles());
  }
}

void complete_results(Job& job) {
  const gint64 now = g_get_real_time();
  for (std::size_t i = 0; i < job.frames.size(); ++i) {
    Measurement& measurement = *job.frames[i].measurement;
    Outcome& outcome = job.outcomes[i];
    measurement.info.copied_bytes += outcome.copied_bytes;
    measurement.sums = std::move(outcome.sums);
    measurement.evidence = std::move(outcome.evidence);
    measurement.features = std::move(outcome.features);
    if (measurement.objects) measurement.objects->sums = std::move(outcome.boxes);
    measurement.time = now;
  }
}

void publish_results(GstElement* element, Job& job) {
  for (const JobFrame& frame : job.frames) {
    GstResidualResult* result = frame.result.get();
    if (job.settings->user_meta)
      deepstream::add_record(job.buffer.get(), frame.arrival.slot, result);
    int object = 0;
    for (const Detection& detection : frame.detections) {
      if (detection.report != nullptr) detection.report(detection, result, object);
      ++object;
    }
    if (job.settings->post_messages) post_result(element, result);
  }
}

}  // namespace residual::gst
