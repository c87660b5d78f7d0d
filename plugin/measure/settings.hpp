#pragma once

#include <gst/gst.h>

#include <functional>
#include <string>

#include "common/property.hpp"
#include "memory/routes.hpp"
#include "residual/format.hpp"

namespace residual::gst {

enum class Backend { Auto, Cuda, Cpu };

/// The writable properties of `residual`. Their defaults are in make_properties().
struct Settings {
  std::string filters;
  std::string grid;
  std::string roi;
  Request request = {Bank(preset("identity"))};  ///< What those three texts say.

  std::string camera;  ///< Empty stands for the element's name.
  int every = 0;
  bool post_messages = false;
  bool require_zero_copy = false;

  Channel channel = {};
  int bit_depth = 0;
  int bit_shift = 0;

  Backend backend = {};
  MemoryChoice memory = {};
  int streams = 1;  ///< `residualimage` has no such property, and keeps this.
  int device_id = 0;
  bool nvmm_cache = false;

  /// Throws Failure if the channel or the bits do not suit the format.
  Sampling sampling_for(const PixelFormat& format) const;

  /// The record's `channel`.
  const char* channel_name(const PixelFormat& format) const;

  /// Whether both need the same device, engines and importer.
  bool same_hardware(const Settings& other) const;
};

/// New specs each time, as a spec belongs to one class.
Properties<Settings> make_properties();

/// A check that throws Failure unless the settings suit `format`, a row of pixel_formats().
std::function<void(const Settings&)> suiting(const PixelFormat& format);

}  // namespace residual::gst
