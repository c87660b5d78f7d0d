#include "measure/analyser.hpp"

#include <utility>

#include "common/failure.hpp"
#include "measure/delivery.hpp"

namespace residual::gst {
namespace {

void refuse_copy(const Frame& frame) {
  if (frame.copied_bytes == 0 && frame.route != Route::Staged) return;
  const std::string prefix = "require-zero-copy is set, but the frame needs a copy: ";
  if (frame.copied_bytes > 0)
    throw Failure(GST_RESIDUAL_ERROR_ZERO_COPY, prefix + frame.why_copied);
  throw Failure(GST_RESIDUAL_ERROR_ZERO_COPY,
                prefix + frame.reason +
                    ". Use memory=auto with a source that takes the pool (v4l2src "
                    "io-mode=userptr, and no tee in between), NVMM or CUDA memory, or backend=cpu");
}

void label(GstResidualInfo& info, const Frame& frame, const PixelFormat& format,
           const Settings& settings) {
  const Rect region = clip(settings.request.roi, frame.view.width, frame.view.height);
  info.width = frame.view.width;
  info.height = frame.view.height;
  info.format = format.name.c_str();
  info.channel = settings.channel_name(format);
  info.range = frame.range;
  info.bit_depth = frame.view.sampling.depth;
  info.region_x = region.x;
  info.region_y = region.y;
  info.region_width = region.width;
  info.region_height = region.height;
  info.grid_columns = settings.request.grid.cols;
  info.grid_rows = settings.request.grid.rows;
  info.backend = backend_of(frame.route);
  info.memory = name_of(frame.route);
  info.copied_bytes = frame.copied_bytes;
}

}  // namespace

Analyser::Analyser(GstElement* element, GstPad* source, Stats& stats,
                   std::shared_ptr<const Settings> settings)
    : element_(element),
      stats_(stats),
      intake_(element, std::move(settings)),
      output_([=, &stats](Job job) { return deliver(std::move(job), element, source, stats); }) {}

void Analyser::use(std::shared_ptr<const Settings> settings) {
  if (!settings->same_hardware(*intake_.settings())) {
    output_.drain();
    last_reason_ = nullptr;
  }
  intake_.use(std::move(settings));
}

void Analyser::set_caps(GstCaps* caps, std::shared_ptr<const Settings> settings) {
  output_.drain();
  last_reason_ = nullptr;
  intake_.set_caps(caps, std::move(settings));
}

void Analyser::propose_allocation(GstQuery* query) {
  // Upstream must crop for itself. Whether it may pad rows is for downstream to say, as the same
  // buffers go there.
  guint crop = 0;
  if (gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, &crop)) {
    gst_query_remove_nth_allocation_meta(query, crop);
  }
  intake_.propose_allocation(query, intake_.has_gpu() ? intake_.settings()->streams : 0);
}

GstFlowReturn Analyser::process(Ref<GstBuffer> buffer) {
  Job job;
  job.arrival = std::chrono::steady_clock::now();
  job.info.frame = stats_.count_frame();
  job.info.pts = GST_BUFFER_PTS(buffer.get());
  job.buffer = std::move(buffer);
  job.settings = intake_.settings();

  output_.wait_for_room(depth_);
  if (job.info.frame % job.settings->every == 0) submit(job);
  output_.add(std::move(job));
  return output_.take_flow();
}

void Analyser::release_buffers() {
  output_.drain();
  intake_.forget_buffers();
}

void Analyser::submit(Job& job) {
  Frame frame = intake_.import(job.buffer.get());
  if (job.settings->require_zero_copy) refuse_copy(frame);
  label(job.info, frame, *intake_.format().pixels, *job.settings);
  if (std::exchange(busy_device_, frame.device.get()) != frame.device.get()) output_.drain();
  Engine& engine = intake_.engine_for(frame);
  depth_ = engine.depth();
  if (depth_ > 1) output_.prepare();
  if (frame.reason != last_reason_) report_route(frame, engine);

  engine.submit(frame.view, job.settings->request);
  // The GPU may be reading the frame now, so nothing may throw until the job is queued.
  job.engine = &engine;
  job.hold = std::move(frame.hold);
}

void Analyser::report_route(const Frame& frame, const Engine& engine) {
  const Stats::Choice choice = {backend_of(frame.route), name_of(frame.route), engine.name(),
                                frame.reason};
  stats_.set_choice(choice);
  const std::string text = "backend=" + choice.backend + " (" + choice.device +
                           "), memory=" + choice.memory + ", because " + choice.reason;
  if (intake_.settings()->backend != Backend::Cpu && announced_.insert(text).second) {
    // gst-launch-1.0 shows only the debug text of such a message.
    GST_ELEMENT_INFO(element_, RESOURCE, SETTINGS, ("%s", text.c_str()), ("%s", text.c_str()));
  }
  last_reason_ = frame.reason;
}

}  // namespace residual::gst
