#pragma once

// What the product is timed against. Each checks its own sums before it is timed.

#include <functional>

#include "bench/footage.hpp"
#include "bench/frames.hpp"
#include "bench/timing.hpp"
#include "cuda/context.hpp"

namespace residual::bench {

inline constexpr std::chrono::milliseconds kBudget(200);

/// A device whose context is current on the thread that made this.
struct Card {
  std::shared_ptr<cuda::Device> device = cuda::open_device();
  cuda::Context context{{device, static_cast<CUcontext>(device->context())}};
  cuda::Context::Current current{context};
};

/// Throws Error unless the sums are within `tolerance` of the reference's, relative to their size.
void verify_peer(const char* peer, const FrameView& frame, const Filter& filter, double sum,
                 double sum_abs, double sum_sq, double tolerance);

void verify_peer(const char* peer, const Sums& exact, double sum, double sum_abs, double sum_sq,
                 double tolerance);

/// Launches an empty kernel on a stream of the highest priority, and polls for its flag.
std::function<void(std::size_t)> empty_kernel(const Card& card);
/// These two are per frame, with the work queued back to back on several streams.
Timing time_plain_read(const Card& card, const Frames& frames);
Timing time_pinned_copy(const Card& card, const Frames& frames);
/// The SRM's increments in shared memory, with kCountedPlanes of `bins` for each pixel.
inline constexpr int kCountedPlanes = 16;
Timing time_counting(const Card& card, const std::vector<std::uint16_t>& bins);
Timing time_naive_port(const Card& card, const Frames& frames, const Filter& filter);

/// The boxes must all be of one size, and inside the frame.
Timing time_npp(const Card& card, const Frames& frames, const Bank& bank,
                const std::vector<Rect>& boxes = {{0, 0, Shape().width, Shape().height}});
Timing time_opencv(const Frames& frames, const Filter& filter);
/// These do the work of all_evidence(), but for whole frames rather than tiles.
Timing time_npp_evidence(const Card& card, const Footage& footage);
Timing time_opencv_evidence(const Footage& footage);
/// For them: 255 for each pixel that is ignored, and 0 for the others.
std::vector<std::uint8_t> draw_mask(const Analysis& analysis, const FrameView& frame);
Timing time_plain_loop(const Frames& frames, const Filter& filter);

}  // namespace residual::bench
