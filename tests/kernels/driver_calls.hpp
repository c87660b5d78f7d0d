#pragma once

#include "support/gpu.hpp"

namespace residual::test {

/// The driver's calls since they were last taken, without those that only wait for results.
inline cuda_double::Calls take_calls_but_waiting(const CudaDouble& driver) {
  cuda_double::Calls calls = driver->take_calls();
  for (const char* waiting : {"cuCtxPushCurrent", "cuCtxPopCurrent", "cuEventRecord",
                              "cuEventSynchronize", "cuStreamWaitEvent"}) {
    calls.erase(waiting);
  }
  return calls;
}

}  // namespace residual::test
