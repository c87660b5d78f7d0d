#include "health/watcher.hpp"

#include <filesystem>
#include <utility>

#include "common/buffers.hpp"
#include "common/failure.hpp"
#include "health/results.hpp"

namespace residual::gst {
namespace {

/// Long enough to spare an SD card.
constexpr GstClockTimeDiff kStoreInterval = 300 * GST_SECOND;

/// A camera is worth watching even when its baseline cannot be kept.
void store_or_warn(GstElement* element, const std::string& path,
                   const health::StoredBaseline& stored) {
  try {
    health::store_baseline(path, stored);
  } catch (const std::exception& error) {
    const Ref<gchar> text(g_utf8_make_valid(error.what(), -1));
    GST_ELEMENT_WARNING(element, RESOURCE, WRITE, ("%s", text.get()), (nullptr));
  }
}

}  // namespace

Watcher::Watcher(GstElement* element, std::string baseline_path)
    : element_(element), path_(std::move(baseline_path)) {
  gst_segment_init(&segment_, GST_FORMAT_TIME);
  if (!path_.empty()) loaded_ = health::load_baseline(path_);
}

Watcher::~Watcher() {
  guarded(element_, [&] {
    if (storing_.valid()) storing_.wait();
    // After relearn(), the monitor has the old baseline until it is given a view.
    if (!path_.empty() && !view_.empty() && monitor_.baseline())
      store(std::launch::deferred).wait();
  });
}

void Watcher::set_segment(GstEvent* event) {
  gst_event_copy_segment(event, &segment_);
  monitor_.interrupt();
}

void Watcher::relearn() {
  if (storing_.valid()) storing_.wait();
  loaded_.reset();
  view_.clear();            // The next frame then restarts the monitor.
  std::error_code ignored;  // The next store reports a directory that cannot be written.
  if (!path_.empty()) std::filesystem::remove(path_, ignored);
}

Ref<GstBuffer> Watcher::process(Ref<GstBuffer> buffer, const health::Settings& settings) {
  if (gst_buffer_get_residual_meta(buffer.get()) == nullptr) return buffer;
  buffer = make_meta_writable(std::move(buffer));
  GstResidualMeta* meta = find_health_meta(buffer.get());
  const Ref<GstResidualResult> result(g_object_ref(gst_residual_meta_get_result(meta)));
  const GstResidualInfo& info = *gst_residual_result_get_info(result.get());
  const health::Frame frame = health_frame(result.get());
  const GstClockTime now = stream_time_of(buffer.get());

  const auto post = [&](const std::vector<health::Event>& events) {
    for (const health::Event& event : events) {
      GstStructure* structure = describe_event(event, info, now, monitor_.state());
      gst_element_post_message(element_, gst_message_new_element(GST_OBJECT(element_), structure));
    }
  };
  monitor_.configure(settings);
  if (std::string view = describe_view(info); view != view_) {
    post(switch_view(std::move(view), frame.grid));
  }
  if (GST_CLOCK_TIME_IS_VALID(now)) {
    post(monitor_.observe(static_cast<double>(now) / GST_SECOND, frame));
    store_if_due(now);
  }
  set_health(buffer.get(), meta, monitor_);
  return buffer;
}

std::vector<health::Event> Watcher::switch_view(std::string view, const Grid& grid) {
  view_ = std::move(view);
  stored_at_ = GST_CLOCK_TIME_NONE;
  const std::optional<health::StoredBaseline> loaded = std::exchange(loaded_, std::nullopt);
  if (loaded && loaded->view == view_) {
    const Grid& stored = loaded->baseline.learned.grid;
    if (stored.cols == grid.cols && stored.rows == grid.rows) {
      return monitor_.restart(loaded->baseline);
    }
  }
  return monitor_.restart();
}

GstClockTime Watcher::stream_time_of(GstBuffer* buffer) {
  if (GST_BUFFER_PTS_IS_VALID(buffer) && segment_.format == GST_FORMAT_TIME) {
    return gst_segment_to_stream_time(&segment_, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
  }
  if (!std::exchange(warned_of_times_, true)) {
    GST_ELEMENT_WARNING(element_, STREAM, FORMAT,
                        ("frames without a timestamp are not judged: give the source a frame rate, "
                         "or set its do-timestamp=true and format=time"),
                        (nullptr));
  }
  return GST_CLOCK_TIME_NONE;
}

void Watcher::store_if_due(GstClockTime now) {
  if (path_.empty() || !monitor_.baseline()) return;
  if (GST_CLOCK_TIME_IS_VALID(stored_at_) &&
      std::abs(GST_CLOCK_DIFF(stored_at_, now)) < kStoreInterval) {
    return;
  }
  // A slow disk must not hold up the frames.
  if (storing_.valid() && storing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    return;
  }
  stored_at_ = now;
  storing_ = store(std::launch::async);
}

std::future<void> Watcher::store(std::launch policy) {
  return std::async(policy, store_or_warn, element_, path_,
                    health::StoredBaseline{view_, monitor_.baseline().value()});
}

}  // namespace residual::gst
