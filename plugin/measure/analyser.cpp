#include "measure/analyser.hpp"

#include <utility>

#include "common/buffers.hpp"
#include "common/extras_query.hpp"

namespace residual::gst {
namespace {

/// A new link makes the element ask its readers at once. Nothing announces that one has left.
constexpr std::chrono::seconds kAskReadersEvery(1);

void refuse_copy(const Frame& frame, Route route) {
  if (frame.copied_bytes == 0 && route != Route::Staged) return;
  const std::string prefix = "require-zero-copy is set, but the frame needs a copy: ";
  if (frame.copied_bytes > 0)
    throw Failure(GST_RESIDUAL_ERROR_ZERO_COPY, prefix + frame.why_copied);
  throw Failure(GST_RESIDUAL_ERROR_ZERO_COPY,
                prefix + frame.reason +
                    ". Use memory=auto with a source that takes the pool (v4l2src "
                    "io-mode=userptr, and no tee in between), NVMM or CUDA memory, or backend=cpu");
}

}  // namespace

Analyser::Analyser(GstElement* element, GstPad* source, Stats& stats,
                   std::shared_ptr<const Settings> settings)
    : element_(element),
      source_(source),
      stats_(stats),
      settings_(std::move(settings)),
      intake_(element, residual_debug, settings_),
      output_([this](Job job) { return deliver(std::move(job)); }) {
  const std::string problem = deepstream::load();
  GST_CAT_INFO_OBJECT(residual_debug, element_, "%s",
                      problem.empty() ? "DeepStream's meta libraries are loaded" : problem.c_str());
}

void Analyser::use(std::shared_ptr<const Settings> settings) {
  if (!settings->same_hardware(*settings_)) drain("a change of hardware");
  intake_.use(settings);
  settings_ = std::move(settings);
}

void Analyser::set_caps(GstCaps* caps, std::shared_ptr<const Settings> settings) {
  const PixelFormat* before = intake_.format().pixels;
  intake_.set_caps(caps, settings);
  if (intake_.format().pixels != before) forget_previous_frames();
  ask_readers_at_ = {};
  settings_ = std::move(settings);
}

void Analyser::drain(const char* cause) {
  const int frames = output_.drain();
  GST_CAT_DEBUG_OBJECT(residual_debug, element_, "drained %d frames for %s", frames, cause);
}

void Analyser::follow_sources(GstEvent* event) {
  const std::optional<guint> pad = cameras_.follow(event, intake_.session());
  if (!pad) return;
  GST_CAT_DEBUG_OBJECT(residual_debug, element_, "source %u breaks off: %" GST_PTR_FORMAT, *pad,
                       event);
  intake_.forget_surfaces(*pad);
}

void Analyser::propose_allocation(GstQuery* query) {
  // Upstream must crop for itself. Whether it may pad rows is for downstream to say, as the same
  // buffers go there.
  guint crop = 0;
  if (gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, &crop)) {
    gst_query_remove_nth_allocation_meta(query, crop);
  }
  intake_.propose_allocation(query, intake_.session().device() ? settings_->streams : 0);
}

GstFlowReturn Analyser::process(Ref<GstBuffer> buffer) {
  Job job;
  job.arrival = std::chrono::steady_clock::now();
  job.buffer = std::move(buffer);
  job.settings = settings_;

  output_.wait_for_room(intake_.session().depth());
  import(job);
  if (!job.frames.empty()) {
    job.buffer = make_meta_writable(std::move(job.buffer));
    if (settings_->object_choice.any()) find_objects(job);
    submit(job);
    // The GPU may be reading the frames now, so nothing may throw until the job is queued.
    job.failed =
        !guarded(element_, [&] { begin_results(job, maker_, label(), intake_.choice().route); });
  }
  output_.add(std::move(job));
  return output_.take_flow();
}

/// Counts the buffer's frames in, and imports those that are to be measured.
void Analyser::import(Job& job) {
  GstBuffer* buffer = job.buffer.get();
  const auto is_due = [&](const Arrival& frame) { return frame.number % settings_->every == 0; };
  const std::optional<deepstream::Batch> batch = deepstream::batch_of(buffer, warnings_);
  stats_.count_in(batch ? batch->frames.size() : 1);
  if (!batch) {
    const Arrival arrival = cameras_.arrive(buffer);
    if (is_due(arrival)) job.frames.push_back({arrival, intake_.import(buffer)});
    return;
  }
  job.frames.reserve(batch->frames.size());
  for (const deepstream::BatchedFrame& frame : batch->frames) {
    const Arrival arrival = cameras_.arrive(*batch, frame);
    if (is_due(arrival)) job.frames.push_back({arrival, intake_.import(buffer, *batch, frame)});
  }
}

void Analyser::find_objects(Job& job) {
  GstBuffer* buffer = job.buffer.get();
  const ObjectChoice& wanted = settings_->object_choice;
  std::size_t room = kMaxBoxes;
  for (JobFrame& frame : job.frames) {
    Detections& found = frame.detections;
    if (const deepstream::Slot slot = frame.arrival.slot) {
      deepstream::find_objects(buffer, *slot, wanted, settings_->user_meta, found);
    }
    // On a batch of several frames, nothing says whose these are.
    if (frame.arrival.fills_buffer) {
      find_regions(buffer, wanted, found);
      find_analytics(buffer, wanted, found);
    }
    frame.objects_skipped = found.size() - std::min(found.size(), room);
    found.resize(found.size() - frame.objects_skipped);
    room -= found.size();
    if (frame.objects_skipped == 0) continue;
    warnings_.post_once({GST_RESIDUAL_ERROR_FRAME,
                         "a buffer has more objects than the limit of " +
                             std::to_string(kMaxBoxes) +
                             ", and the rest are only counted; list fewer classes in objects"});
  }
}

void Analyser::submit(Job& job) {
  batch_.resize(job.frames.size());
  auto next = batch_.begin();
  for (const JobFrame& job_frame : job.frames) {
    const Frame& frame = job_frame.frame;
    settings_->check_features(frame.view.sampling, frame.view.width, frame.view.height);
    warn_of_empty_region(job_frame);
    SourceFrame& given = *next++;
    given.view = frame.view;
    given.source = job_frame.arrival.camera->id;
    given.device = frame.device;
    given.limited_range = g_str_equal(frame.range, "limited") != 0;
    given.boxes.clear();
    for (const Detection& detection : job_frame.detections) given.boxes.push_back(detection.box);
  }
  ask_readers(job.arrival);
  Analysis analysis = settings_->analysis;
  analysis.extras = settings_->extras() | readers_need_;
  analysis.model = settings_->model();
  // A batch's frames are all in one kind of memory.
  const Frame& first = job.frames.front().frame;
  if (intake_.place(first, batch_, analysis)) announce_route();
  const Route route = intake_.choice().route;
  if (settings_->require_zero_copy) refuse_copy(first, route);

  Session& session = intake_.session();
  if (route != Route::Host && session.depth() > 1) output_.prepare();
  session.submit(batch_, analysis);
  job.session = &session;
}

void Analyser::ask_readers(std::chrono::steady_clock::time_point now) {
  if (!gst_pad_check_reconfigure(source_) && now < ask_readers_at_) return;
  ask_readers_at_ = now + kAskReadersEvery;
  const Extras need = query_extras(source_);
  if (std::exchange(readers_need_, need) == need) return;
  GST_CAT_INFO_OBJECT(residual_debug, element_,
                      "readers need: temporal %d, histogram %d, thumbnail %d", need.temporal,
                      need.histogram, need.thumbnail);
}

void Analyser::announce_route() {
  stats_.set_choice(intake_.choice());
  const std::string text = intake_.choice().describe();
  if (settings_->backend != BackendChoice::Cpu && announced_routes_.insert(text).second) {
    // gst-launch-1.0 shows only the debug text of such a message.
    GST_ELEMENT_INFO(element_, RESOURCE, SETTINGS, ("%s", text.c_str()), ("%s", text.c_str()));
  }
}

void Analyser::warn_of_empty_region(const JobFrame& frame) {
  const FrameView& view = frame.frame.view;
  std::string& given = frame.arrival.camera->region_warning;
  if (!clip(settings_->analysis.request.roi, view.width, view.height).empty()) return given.clear();
  const std::string warning = "roi=" + settings_->roi + " lies wholly outside the frame of " +
                              std::to_string(view.width) + "x" + std::to_string(view.height) +
                              ", so nothing is measured";
  if (std::exchange(given, warning) == warning) return;
  post_error(element_, Failure(GST_RESIDUAL_ERROR_FORMAT, warning), GST_MESSAGE_WARNING);
}

std::string Analyser::label() const {
  if (!settings_->camera.empty()) return settings_->camera;
  return Ref<gchar>(gst_element_get_name(element_)).get();
}

GstFlowReturn Analyser::deliver(Job job) noexcept {
  if (job.session != nullptr && (!guarded(element_, [&] { finish(job); }) || job.failed)) {
    return GST_FLOW_ERROR;
  }
  job.frames.clear();
  return gst_pad_push(source_, job.buffer.release());
}

void Analyser::finish(Job& job) {
  job.session->collect(job.outcomes);
  if (job.failed) return;
  complete_results(job);
  guint64 copied_bytes = 0;
  guint64 objects_skipped = 0;
  for (const JobFrame& frame : job.frames) {
    copied_bytes += frame.measurement->info.copied_bytes;
    objects_skipped += frame.objects_skipped;
  }
  const std::chrono::nanoseconds latency = std::chrono::steady_clock::now() - job.arrival;
  stats_.count_out(job.frames.size(), copied_bytes, objects_skipped, latency);
  const GstResidualInfo& first = job.frames.front().measurement->info;
  GST_CAT_LOG_OBJECT(residual_debug, element_, "frame %" G_GUINT64_FORMAT " took %.1f us by %s",
                     first.frame, latency.count() / 1e3, first.memory);
  publish_results(element_, job);
}

}  // namespace residual::gst
