#include "intake/intake.hpp"

#include <algorithm>
#include <utility>

#include "common/failure.hpp"
#include "common/pools.hpp"

namespace residual::gst {
namespace {

Session::Policy policy_for(const IntakeSettings& settings) {
  if (settings.backend == BackendChoice::Cpu) return Session::Policy::Cpu;
  if (settings.backend == BackendChoice::Cuda) return Session::Policy::Gpu;
  // Whoever names a memory route wants it taken.
  return settings.memory == MemoryChoice::Auto ? Session::Policy::Faster
                                               : Session::Policy::GpuIfUsable;
}

std::unique_ptr<Session> open_session(GstElement* element, const IntakeSettings& settings) try {
  return std::make_unique<Session>(Session::Options{policy_for(settings), settings.device_id,
                                                    settings.streams, post_warnings_for(element)});
} catch (const CudaError& error) {
  throw Failure(GST_RESIDUAL_ERROR_UNAVAILABLE,
                std::string("backend=cuda is set, but ") + error.what());
}

}  // namespace

std::string RouteChoice::describe() const {
  return std::string("backend=") + backend_of(route) + " (" + processor +
         "), memory=" + name_of(route) + ", because " + reason;
}

Intake::Intake(GstElement* element, GstDebugCategory* category,
               std::shared_ptr<const IntakeSettings> settings)
    : category_(category), settings_(std::move(settings)) {
  setup_.element = element;
  change_hardware(*settings_);
}

void Intake::use(std::shared_ptr<const IntakeSettings> settings) {
  if (settings == settings_) return;
  const Sampling sampling = importer_ ? settings->sampling_for(*format().pixels) : Sampling();
  if (!settings->same_hardware(*settings_)) change_hardware(*settings);
  sampling_ = sampling;
  settings_ = std::move(settings);
}

void Intake::change_hardware(const IntakeSettings& settings) {
  std::unique_ptr<Session> session = open_session(setup_.element, settings);
  ImportSetup setup = setup_;
  setup.device = session->device();
  setup.why_no_device = session->why_no_device();
  setup.memory = settings.memory;
  setup.cache_registrations = settings.nvmm_cache;
  if (setup.device) {
    const cuda::DeviceInfo& gpu = setup.device->info();
    GST_CAT_INFO_OBJECT(
        category_, setup.element,
        "GPU %d is %s: sm_%d, %d multiprocessors, integrated %d, concurrent managed "
        "access %d, reads pageable memory %d; %d streams",
        gpu.ordinal, gpu.name.c_str(), gpu.compute_capability, gpu.multiprocessors, gpu.integrated,
        gpu.concurrent_managed_access, gpu.reads_pageable_memory, session->depth());
  } else {
    GST_CAT_INFO_OBJECT(category_, setup.element, "no GPU: %s", setup.why_no_device.c_str());
  }
  if (importer_) {
    importer_ = make_importer_(setup);
    // Upstream may want the new pool. gst_element_send_event() would deadlock with a state change.
    const Ref<GstPad> sink(gst_element_get_static_pad(setup.element, "sink"));
    gst_pad_push_event(sink.get(), gst_event_new_reconfigure());
  }
  session_ = std::move(session);
  setup_ = std::move(setup);
}

void Intake::set_caps(GstCaps* caps, std::shared_ptr<const IntakeSettings> settings) {
  GST_CAT_INFO_OBJECT(category_, setup_.element, "input caps %" GST_PTR_FORMAT, caps);
  importer_.reset();
  use(std::move(settings));
  setup_.format = parse_caps(caps);
  sampling_ = settings_->sampling_for(*format().pixels);
  make_importer_ = find_importer(caps);
  importer_ = make_importer_(setup_);
}

void Intake::propose_allocation(GstQuery* query, guint held) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  if (caps == nullptr || !importer_) return;
  if (gst_query_get_n_allocation_pools(query) == 0) {
    gst_query_add_allocation_pool(query, nullptr, format().size(), 0, 0);
  }
  declare_held_buffers(query, held);
  importer_->propose_allocation(query);
  log_pools(query);
}

void Intake::log_pools(GstQuery* query) const {
  for (guint i = 0; i < gst_query_get_n_allocation_pools(query); ++i) {
    const PoolOffer offer(query, i);
    GST_CAT_INFO_OBJECT(category_, setup_.element,
                        "offering pool %u, %" GST_PTR_FORMAT
                        ": at least %u buffers of %u bytes, at most %u (0: any number)",
                        i, offer.pool.get(), offer.min, offer.size, offer.max);
  }
}

void Intake::forget_buffers() {
  if (importer_) importer_->forget_buffers();
}

void Intake::forget_surfaces(guint pad) {
  if (importer_) importer_->forget_surfaces(pad);
}

void Intake::require_caps() const {
  if (importer_) return;
  throw Failure(GST_RESIDUAL_ERROR_FORMAT,
                "a buffer came without usable caps; insert a decoder, or rawvideoparse");
}

Frame Intake::import(GstBuffer* buffer) {
  require_caps();
  Frame frame = importer_->import(buffer, sampling_);
  frame.format = format().pixels;
  return frame;
}

Frame Intake::import(GstBuffer* buffer, const deepstream::Batch& batch,
                     const deepstream::BatchedFrame& which) {
  require_caps();
  std::optional<Frame> frame = importer_->import_surface(buffer, which.slot, which.source.pad);
  if (frame) {
    const bool as_caps_say = frame->format == format().pixels;
    frame->view.sampling = as_caps_say ? sampling_ : settings_->sampling_for(*frame->format);
    return std::move(*frame);
  }
  if (batch.frames.size() == 1) return import(buffer);
  throw Failure(GST_RESIDUAL_ERROR_FRAME,
                "a batch of " + std::to_string(batch.frames.size()) +
                    " frames has left NVMM memory, and its caps describe only one; keep it in "
                    "video/x-raw(memory:NVMM), or put nvstreamdemux first");
}

bool Intake::place(const Frame& frame, const Batch& batch, const Analysis& analysis) {
  const Placement placement = session_->place(batch, analysis);
  const Route route = placement.on_gpu ? frame.route : Route::Host;
  const std::string_view reason = placement.on_gpu ? frame.reason : placement.why_cpu;
  if (route == choice_.route && reason == choice_.reason &&
      placement.processor == choice_.processor) {
    return false;
  }
  choice_ = {route, std::string(placement.processor), std::string(reason)};
  GST_CAT_INFO_OBJECT(category_, setup_.element, "route: %s", choice_.describe().c_str());
  return true;
}

}  // namespace residual::gst
