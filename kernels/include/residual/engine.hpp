#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "residual/sums.hpp"

namespace residual {

/// A back end: a queue of frames whose sums come out in order.
///
/// One thread may submit while another polls and collects. Any call may throw Error. Destroying an
/// engine waits until it has stopped reading frames.
class RESIDUAL_API Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// The GPU's name, or the CPU's instruction set.
  virtual std::string name() const = 0;

  /// How many frames may be submitted and not yet collected.
  virtual int depth() const = 0;

  /// Starts on a frame, whose bytes must stay valid and unchanged until it is collected.
  /// If this throws, the frame is not queued and is not being read.
  virtual void submit(const FrameView& frame, const Request& request) = 0;

  /// Whether the oldest frame is finished, spinning for up to `patience`.
  virtual bool poll(std::chrono::nanoseconds patience) = 0;

  /// Waits for the oldest frame and stores its sums, reusing the storage of `sums`.
  /// Even if this throws, the frame has left the queue and is not being read.
  virtual void collect(FrameSums& sums) = 0;

  /// Stores every residual of one filter, reusing the storage of `matrix`.
  /// No frame may be in the queue.
  virtual void residual(const FrameView& frame, const Filter& filter,
                        const std::optional<Rect>& roi, ResidualMatrix& matrix) = 0;

  /// Submits and collects one frame. No other may be in the queue.
  FrameSums sums(const FrameView& frame, const Request& request) {
    FrameSums result;
    submit(frame, request);
    collect(result);
    return result;
  }
};

/// The vectorised CPU back end. It works on the calling thread, inside submit().
RESIDUAL_API std::unique_ptr<Engine> make_cpu_engine();

}  // namespace residual
