#pragma once

#include "plugin/nvmm/surface.hpp"
#include "support/catch.hpp"

namespace residual::test {

/// The fixture of a case that uses NVMM surfaces. It must leave as many unmaps as maps.
struct Jetson {
  Jetson() {
    gpu();
    register_nvmm_elements();
    nvmm_stand_in::ledger().reset();
  }
  ~Jetson() { CHECK(nvmm_stand_in::ledger().balanced()); }

  const Picture picture = noise_picture("NV12", 48, 20);
};

}  // namespace residual::test
