#pragma once

// What the sections of the peer benchmark share, and those that are not in main.cpp.

#include <cstdio>
#include <string>

#include "bench/peers.hpp"

namespace residual::bench {

inline constexpr Grid kDefaultGrid = {8, 8};
inline constexpr double kCameraFps = 30;

/// `pixels` also gives the row a rate.
inline void print(const std::string& name, const Timing& timing, double pixels = 0) {
  std::printf("%-46s %10.2f us  +-%4.1f%%", name.c_str(), timing.p50, 100 * timing.spread());
  if (pixels > 0) {
    std::printf("  %8.1f Gpx/s\n", pixels / timing.p50 / 1000);
  } else {
    std::printf("  p99 %9.2f us\n", timing.p99);
  }
  std::fflush(stdout);
}

inline void print_latency(const std::string& name, Engine& engine, const Frames& frames,
                          const Request& request) {
  frames.verify(engine, request);
  print(name, time_latency(engine, frames.views(), request, kBudget));
}

inline Request named(const char* filters, Grid grid = {}) {
  return {Bank(preset(filters)), grid};
}

void batches();
void evidence();
void cpu_evidence();
void busy();
void small_gpu();
void srm_features();

/// With this as its argument, the program is the other process of busy().
inline constexpr const char* kInferenceOnly = "--inference-only";
int run_inference_only();

}  // namespace residual::bench
