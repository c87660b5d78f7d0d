#pragma once

#include <memory>

#include "measure/settings.hpp"
#include "memory/importer.hpp"

namespace residual::gst {

/// How a residual becomes a GRAY8 sample: `gain * residual + offset`, rounded and clamped.
struct Tone {
  double gain = 0;
  double offset = 0;
};

/// The running `residualimage`: it takes a buffer through an importer to an engine, and makes a
/// picture of the residual. Only the streaming thread calls it, and any call may throw.
class Renderer {
 public:
  Renderer(GstElement* element, std::shared_ptr<const Settings> settings);

  void use(std::shared_ptr<const Settings> settings);
  void set_caps(GstCaps* caps);
  void propose_allocation(GstQuery* query);
  void forget_buffers();

  /// The residual of the settings' one filter. It is valid until the next call.
  const ResidualMatrix& filter(GstBuffer* buffer);

 private:
  void open_device();

  std::shared_ptr<const Settings> settings_;
  Ref<GstCaps> caps_;
  ImportSetup setup_;
  std::unique_ptr<Importer> importer_;  ///< Null until there are usable caps.
  std::shared_ptr<cuda::Device> engine_device_;
  std::unique_ptr<Engine> engine_;
  ResidualMatrix matrix_;
};

/// `info` is GRAY8 or GRAY16_LE, of the matrix's size. GRAY16_LE is `residual + 32768`, clamped.
Ref<GstBuffer> to_picture(const ResidualMatrix& matrix, const GstVideoInfo& info, const Tone& tone);

}  // namespace residual::gst
