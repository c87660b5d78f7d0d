#include "measure/settings.hpp"

#include "common/failure.hpp"
#include "common/request_text.hpp"
#include "residual/limits.hpp"

namespace residual::gst {
namespace {

constexpr int kFormatsDepth = 0;
constexpr int kFormatsShift = -1;

constexpr GEnumValue kBackends[] = {
    {int(Backend::Auto), "The GPU, unless there is none or the CPU is quicker", "auto"},
    {int(Backend::Cuda), "The GPU, or an error", "cuda"},
    {int(Backend::Cpu), "The CPU", "cpu"},
    {}};

constexpr GEnumValue kMemories[] = {
    {int(MemoryChoice::Auto), "Chosen from the GPU's attributes", "auto"},
    {int(MemoryChoice::Mapped), "Pinned memory that the GPU reads in place", "mapped"},
    {int(MemoryChoice::Unified), "CUDA managed memory", "unified"},
    {int(MemoryChoice::Staged), "An asynchronous copy to the GPU", "staged"},
    {}};

constexpr GEnumValue kChannels[] = {{int(Channel::Auto), "Luma, or gr for Bayer", "auto"},
                                    {int(Channel::R), "Red (RGB and Bayer)", "r"},
                                    {int(Channel::G), "Green (RGB)", "g"},
                                    {int(Channel::B), "Blue (RGB and Bayer)", "b"},
                                    {int(Channel::Gr), "Green on red's row (Bayer)", "gr"},
                                    {int(Channel::Gb), "Green on blue's row (Bayer)", "gb"},
                                    {}};

std::string describe_filters() {
  std::string blurb =
      "Presets and named taps, as the items of a YAML list: \"kv, mine: [[1,0],[0,-2]]\". Presets:";
  for (const std::string& name : preset_names()) blurb += " " + name;
  return blurb;
}

}  // namespace

Properties<Settings> make_properties() {
  using P = Property<Settings>;
  return {
      P::text(
          "filters", &Settings::filters, "camera",
          [](Settings& given) { given.request.bank = parse_filters(given.filters); },
          describe_filters().c_str()),
      P::text(
          "grid", &Settings::grid, "8x8",
          [](Settings& given) { given.request.grid = parse_grid(given.grid); },
          "The tiles that the region is split into, as COLUMNSxROWS"),
      P::text(
          "roi", &Settings::roi, nullptr,
          [](Settings& given) { given.request.roi = parse_roi(given.roi); },
          "The region to measure, as x,y,width,height, clipped to the frame (unset: all of it)"),
      P::text("camera", &Settings::camera, nullptr, nullptr,
              "The label that each result carries (unset: the element's name)"),
      P::choice("backend", &Settings::backend, enum_type("GstResidualBackend", kBackends),
                Backend::Auto, "Where the sums are computed. They are the same everywhere"),
      P::choice("memory", &Settings::memory, enum_type("GstResidualMemoryChoice", kMemories),
                MemoryChoice::Auto, "The pool offered upstream, and how host frames reach the GPU"),
      P::flag("require-zero-copy", &Settings::require_zero_copy, false,
              "Fail rather than copy a frame"),
      P::integer("streams", &Settings::streams, 1, kMaxStreams, cuda::kDefaultStreams,
                 "Frames in flight on the GPU"),
      P::integer("device-id", &Settings::device_id, 0, G_MAXINT, 0,
                 "The CUDA device. Frames in CUDA memory are read on their own device"),
      P::integer("every", &Settings::every, 1, G_MAXINT, 1,
                 "Measure every Nth frame. The others pass without a meta"),
      P::choice("channel", &Settings::channel, enum_type("GstResidualChannel", kChannels),
                Channel::Auto, "Which samples to filter"),
      P::integer("bit-depth", &Settings::bit_depth, kFormatsDepth, 16, kFormatsDepth,
                 "The bits of a 16-bit word that hold the sample (0: from the format)"),
      P::integer("bit-shift", &Settings::bit_shift, kFormatsShift, 15, kFormatsShift,
                 "The bits of a 16-bit word below the sample (-1: from the format)"),
      P::flag("post-messages", &Settings::post_messages, false,
              "Also post each result on the bus, in an element message named residual"),
      P::flag("nvmm-cache", &Settings::nvmm_cache, true,
              "Register each NVMM surface with CUDA once, not for every frame"),
  };
}

Sampling Settings::sampling_for(const PixelFormat& format) const {
  SamplingOptions options = {channel};
  if (bit_depth != kFormatsDepth) options.bit_depth = bit_depth;
  if (bit_shift != kFormatsShift) options.bit_shift = bit_shift;
  return failing_as(GST_RESIDUAL_ERROR_FORMAT, "",
                    [&] { return residual::sampling_for(format.name, options); });
}

const char* Settings::channel_name(const PixelFormat& format) const {
  if (channel == Channel::Auto && !format.is_bayer()) return "luma";
  return kChannels[int(channel == Channel::Auto ? Channel::Gr : channel)].value_nick;
}

bool Settings::same_hardware(const Settings& other) const {
  return backend == other.backend && memory == other.memory && streams == other.streams &&
         device_id == other.device_id && nvmm_cache == other.nvmm_cache;
}

std::function<void(const Settings&)> suiting(const PixelFormat& format) {
  return [&format](const Settings& settings) { settings.sampling_for(format); };
}

}  // namespace residual::gst
