#include "residual/frame.hpp"

#include <algorithm>
#include <string>

#include "core/plane.hpp"
#include "residual/limits.hpp"

namespace residual {
namespace {

std::string dimensions(int across, int down) {
  return std::to_string(across) + "x" + std::to_string(down);
}

void require_sides(const char* what, int across, int down, int limit) {
  if (std::min(across, down) >= 1 && std::max(across, down) <= limit) return;
  throw Error(std::string(what) + " " + dimensions(across, down) +
              " is outside the limits of 1x1 to " + dimensions(limit, limit));
}

bool well_formed(const Sampling& sampling) {
  const auto within = [](int value, int low, int high) { return value >= low && value <= high; };
  const auto in_step = [&](int offset) { return within(offset, 0, sampling.step - 1); };
  if (!within(sampling.step, 1, 4) || !in_step(sampling.offset)) return false;
  if (sampling.mosaic && (sampling.step % 2 != 0 || !within(sampling.mosaic_row, 0, 1))) {
    return false;
  }
  if (sampling.encoding == Encoding::Word) {
    return sampling.step % 2 == 0 && sampling.offset % 2 == 0 && within(sampling.depth, 1, 16) &&
           within(sampling.shift, 0, 16 - sampling.depth);
  }
  if (sampling.depth != 8 || sampling.shift != 0) return false;
  return sampling.encoding == Encoding::Byte ||
         (sampling.step >= 3 && std::all_of(sampling.rgb.begin(), sampling.rgb.end(), in_step));
}

void validate(const FrameView& frame) {
  require_sides("frame size", frame.width, frame.height, kMaxFrameSide);
  if (!well_formed(frame.sampling)) throw Error("the frame's sampling describes no pixel format");
  if (frame.memory == Memory::Surface) {
    if (frame.surface == 0) throw Error("the frame has no surface object");
    return;
  }
  if (frame.data == nullptr) throw Error("the frame has no data");
  const auto needed = static_cast<std::ptrdiff_t>(row_bytes(frame.sampling, frame.width));
  if (frame.stride < needed) {
    throw Error("the frame's stride of " + std::to_string(frame.stride) +
                " bytes is less than its rows of " + std::to_string(needed));
  }
}

}  // namespace

std::size_t row_bytes(const Sampling& sampling, int width) {
  return static_cast<std::size_t>(width) * (sampling.mosaic ? sampling.step / 2 : sampling.step);
}

void validate(const Grid& grid) {
  require_sides("grid", grid.cols, grid.rows, kMaxGridSide);
}

Rect clip(const std::optional<Rect>& roi, int width, int height) {
  return roi ? clip_to_frame(*roi, width, height) : Rect{0, 0, width, height};
}

Rect sample_region(const Sampling& sampling, int width, int height,
                   const std::optional<Rect>& roi) {
  return pixels_to_samples(clip(roi, width, height), sampling);
}

Plane select_plane(const FrameView& frame, const std::optional<Rect>& roi) {
  validate(frame);
  const Sampling& sampling = frame.sampling;
  const Rect region = sample_region(sampling, frame.width, frame.height, roi);
  return sampling.mosaic ? Plane{sampling, sampling.mosaic_row, 2, region}
                         : Plane{sampling, 0, 1, region};
}

void require_host_memory(const FrameView& frame) {
  if (is_on_device(frame)) throw Error("the CPU cannot read a frame in device memory");
}

}  // namespace residual
