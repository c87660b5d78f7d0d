// The driver's calls for memory, arrays and copies.

#include <cstring>

#include "cuda_double/state.hpp"

using cuda_double::Allocation;
using cuda_double::Array;
using cuda_double::Model;
using cuda_double::require;
using cuda_double::State;

namespace {

void* pointer(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);
}

CUresult allocate(State& state, Allocation::Kind kind, std::size_t bytes, void* address) {
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  void* memory = state.heap.allocate(kind, bytes);
  std::memcpy(address, &memory, sizeof(memory));
  ++state.resources;
  return CUDA_SUCCESS;
}

CUDA_MEMCPY2D one_row(CUdeviceptr device, const void* host, std::size_t bytes) {
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = host;
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.dstDevice = device;
  copy.srcPitch = copy.dstPitch = copy.WidthInBytes = bytes;
  copy.Height = 1;
  return copy;
}

void copy_from_host(const State& state, const CUDA_MEMCPY2D& copy) {
  require(copy.srcMemoryType == CU_MEMORYTYPE_HOST, "only copies from the host are modelled");
  for (std::size_t y = 0; y < copy.Height; ++y) {
    const auto* from = static_cast<const std::uint8_t*>(copy.srcHost) + y * copy.srcPitch;
    if (copy.dstMemoryType == CU_MEMORYTYPE_ARRAY) {
      auto& array = *reinterpret_cast<Array*>(copy.dstArray);
      for (std::size_t x = 0; x < copy.WidthInBytes; ++x) array.bytes[array.locate(x, y)] = from[x];
    } else {
      std::memcpy(
          state.heap.resolve(pointer(copy.dstDevice + y * copy.dstPitch), copy.WidthInBytes), from,
          copy.WidthInBytes);
    }
  }
}

/// Like the driver, it reads pageable memory at once, and pinned memory when the stream gets there.
CUresult enqueue_copy(State& state, CUDA_MEMCPY2D copy, CUstream stream) {
  const auto* from = static_cast<const std::uint8_t*>(copy.srcHost);
  std::vector<std::uint8_t> snapshot;
  if (state.heap.find(from) == nullptr) {
    snapshot.assign(from, from + (copy.Height - 1) * copy.srcPitch + copy.WidthInBytes);
  }
  state.enqueue(stream, {[&state, copy, snapshot = std::move(snapshot)]() mutable {
                  if (!snapshot.empty()) copy.srcHost = snapshot.data();
                  copy_from_host(state, copy);
                }});
  return state.status();
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  DRIVER_CALL(Work);
  return allocate(state, Allocation::Kind::Device, bytes, address);
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  DRIVER_CALL(Work);
  require(flags == CU_MEM_ATTACH_HOST, "globally attached managed memory faults on Tegra");
  return allocate(state, Allocation::Kind::Managed, bytes, address);
}

CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned /*flags*/) {
  DRIVER_CALL(Work);
  return allocate(state, Allocation::Kind::Pinned, bytes, address);
}

CUresult cuMemFree(CUdeviceptr address) {
  DRIVER_CALL(Release);
  state.heap.free(pointer(address));
  --state.resources;
  return outcome;
}

CUresult cuMemFreeHost(void* address) {
  DRIVER_CALL(Release);
  state.heap.free(address);
  --state.resources;
  return outcome;
}

CUresult cuMemGetInfo(size_t* unused, size_t* total) {
  DRIVER_CALL(Work);
  *total = std::size_t{8} << 30;
  *unused = *total - state.heap.bytes();
  return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* host, unsigned /*flags*/) {
  DRIVER_CALL(Work);
  const Allocation* allocation = state.heap.find(host);
  if (allocation == nullptr || allocation->kind() != Allocation::Kind::Pinned) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  *address = reinterpret_cast<CUdeviceptr>(host);
  return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* size, CUdeviceptr address) {
  DRIVER_CALL(Work);
  const Allocation* allocation = state.heap.find(pointer(address));
  if (allocation == nullptr) return CUDA_ERROR_NOT_FOUND;
  if (base != nullptr) *base = reinterpret_cast<CUdeviceptr>(allocation->address());
  if (size != nullptr) *size = allocation->size();
  return CUDA_SUCCESS;
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr base, size_t /*size*/,
                                unsigned flags) {
  DRIVER_CALL(Work);
  Allocation* allocation = state.heap.find(pointer(base));
  if (allocation == nullptr || allocation->kind() != Allocation::Kind::Managed ||
      allocation->address() != pointer(base)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  require(flags != CU_MEM_ATTACH_GLOBAL, "globally attached managed memory faults on Tegra");
  const bool to_host = flags == CU_MEM_ATTACH_HOST;
  if (!to_host && state.model == Model::Orin) allocation->allow_host(false);
  state.enqueue(stream, {[&state, base, stream, to_host] {
                  Allocation* attached = state.heap.find(pointer(base));
                  require(attached != nullptr, "managed memory was freed while it was attached");
                  attached->owner = to_host ? nullptr : stream;
                  if (to_host) attached->allow_host(true);
                }});
  return state.status();
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream) {
  DRIVER_CALL(Work);
  if (state.status() != CUDA_SUCCESS) return state.status();
  state.enqueue(stream, {[&state, address, value, bytes] {
                  std::memset(state.heap.resolve(pointer(address), bytes), value, bytes);
                }});
  return state.status();
}

CUresult cuMemcpyHtoD(CUdeviceptr device, const void* host, size_t bytes) {
  DRIVER_CALL(Work);
  copy_from_host(state, one_row(device, host, bytes));
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr device, const void* host, size_t bytes, CUstream stream) {
  DRIVER_CALL(Work);
  return enqueue_copy(state, one_row(device, host, bytes), stream);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) {
  DRIVER_CALL(Work);
  copy_from_host(state, *copy);
  return CUDA_SUCCESS;
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  DRIVER_CALL(Work);
  return enqueue_copy(state, *copy, stream);
}

CUresult cuMemcpyDtoHAsync(void* host, CUdeviceptr device, size_t bytes, CUstream stream) {
  DRIVER_CALL(Work);
  state.enqueue(stream, {[&state, host, device, bytes] {
                  std::memcpy(host, state.heap.resolve(pointer(device), bytes), bytes);
                }});
  return state.status();
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
  DRIVER_CALL(Work);
  const bool words = shape->Format == CU_AD_FORMAT_UNSIGNED_INT16;
  require(words || shape->Format == CU_AD_FORMAT_UNSIGNED_INT8, "an array format is not modelled");
  if (shape->NumChannels == 3) return CUDA_ERROR_INVALID_VALUE;
  *array = reinterpret_cast<CUarray>(
      new Array(shape->Width * shape->NumChannels * (words ? 2 : 1), shape->Height));
  ++state.resources;
  return CUDA_SUCCESS;
}

CUresult cuArrayDestroy(CUarray array) {
  DRIVER_CALL(Release);
  delete reinterpret_cast<Array*>(array);
  --state.resources;
  return outcome;
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  DRIVER_CALL(Work);
  *surface = reinterpret_cast<CUsurfObject>(resource->res.array.hArray);
  ++state.resources;
  return CUDA_SUCCESS;
}

CUresult cuSurfObjectDestroy(CUsurfObject /*surface*/) {
  DRIVER_CALL(Release);
  --state.resources;
  return outcome;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
