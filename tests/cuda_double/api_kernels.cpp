// The driver's calls for kernels, which run the product's own device code.

#include <algorithm>

#include "cuda/device/blocks.cuh"
#include "cuda_double/state.hpp"

using cuda_double::Allocation;
using cuda_double::Model;
using cuda_double::require;
using cuda_double::State;
using namespace residual::cuda;

struct CUmod_st {};

struct CUfunc_st {
  std::string_view name;
  void (*run_block)(const Launch&, const Block&);
  unsigned max_shared_bytes = 48 << 10;
};

namespace {

CUfunc_st kernels[] = {{"residual_sums_8", sums_block<std::uint8_t>},
                       {"residual_sums_16", sums_block<std::uint16_t>},
                       {"residual_matrix_8", matrix_block<std::uint8_t>},
                       {"residual_matrix_16", matrix_block<std::uint16_t>}};

void resolve_frame(const State& state, CUstream stream, Source& source) {
  const Allocation* allocation = state.heap.find(source.data);
  if (allocation == nullptr && state.model == Model::Thor) return;
  if (allocation != nullptr && allocation->kind() == Allocation::Kind::Managed) {
    require(state.model != Model::Orin || allocation->owner == stream,
            "a kernel read managed memory that is not attached to its stream");
  }
  const std::ptrdiff_t bytes = source.end - source.data;
  source.data = state.heap.resolve(source.data, bytes);
  source.end = source.data + bytes;
}

/// The launch with each pointer checked and turned into the GPU's own.
Launch resolve(const State& state, CUstream stream, Launch launch) {
  const auto array = [&](auto*& pointer, std::size_t count) {
    using Pointer = std::remove_reference_t<decltype(pointer)>;
    if (pointer == nullptr) return;
    pointer = reinterpret_cast<Pointer>(state.heap.resolve(pointer, count * sizeof(*pointer)));
  };
  const Layout& layout = launch.layout;
  const int words = layout.x.tiles.value * layout.y.tiles.value * launch.filters * kTileQuantities *
                    launch.words_per_quantity;
  const auto start = [&] { return reinterpret_cast<const std::uint32_t*>(launch.programs); };
  const std::ptrdiff_t taps_at = launch.taps - start();
  array(launch.programs, launch.filters);
  launch.taps = start() + taps_at;
  array(launch.totals, words);
  array(launch.results, words);
  array(launch.matrix, 1);
  if (launch.source.data != nullptr) resolve_frame(state, stream, launch.source);
  return launch;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuModuleLoadData(CUmodule* module, const void* /*image*/) {
  DRIVER_CALL(Work);
  *module = new CUmod_st;
  ++state.resources;
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  DRIVER_CALL(Release);
  delete module;
  --state.resources;
  return outcome;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule /*module*/, const char* name) {
  DRIVER_CALL(Work);
  *function = std::find_if(std::begin(kernels), std::end(kernels),
                           [&](const CUfunc_st& kernel) { return kernel.name == name; });
  return *function != std::end(kernels) ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  DRIVER_CALL(Work);
  require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          "an attribute is not modelled");
  function->max_shared_bytes = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned cols, unsigned rows, unsigned /*layers*/,
                        unsigned threads, unsigned /*threads_y*/, unsigned /*threads_z*/,
                        unsigned shared_bytes, CUstream stream, void** arguments,
                        void** /*extra*/) {
  DRIVER_CALL(Work);
  if (cols == 0 || rows == 0 || rows > UINT16_MAX || threads > kMaxThreads ||
      shared_bytes > function->max_shared_bytes) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  const auto run = [=, &state, given = *static_cast<const Launch*>(arguments[0])] {
    const Launch launch = resolve(state, stream, given);
    std::vector<std::uint8_t> shared;
    for (int block = static_cast<int>(cols * rows) - 1; block >= 0; --block) {
      shared.assign(shared_bytes, 0xA5);
      function->run_block(launch, {block % static_cast<int>(cols),
                                   block / static_cast<int>(cols) + launch.first_block_row,
                                   shared.data(), static_cast<int>(threads)});
    }
  };
  state.enqueue(stream, {run, {}, true});
  return state.status();
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
