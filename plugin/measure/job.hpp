#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "common/ref.hpp"
#include "measure/cameras.hpp"
#include "measure/settings.hpp"
#include "memory/importer.hpp"

namespace residual::gst {

/// A frame that is being measured.
struct JobFrame {
  Arrival arrival;
  Frame frame;
  Detections detections = {};
  std::size_t objects_skipped = 0;

  /// They are made while the GPU is at work, and completed before anyone else can see them.
  std::shared_ptr<Measurement> measurement = nullptr;
  Ref<GstResidualResult> result = nullptr;
};

/// A buffer on its way through the element.
struct Job {
  Ref<GstBuffer> buffer;
  Session* session = nullptr;    ///< Where its frames are queued. Null if none is to be measured.
  std::vector<JobFrame> frames;  ///< Their holds are released before `buffer`.
  std::vector<Outcome> outcomes;
  bool failed = false;  ///< It must be collected, but not pushed.
  std::shared_ptr<const Settings> settings;
  std::chrono::steady_clock::time_point arrival;
};

}  // namespace residual::gst
