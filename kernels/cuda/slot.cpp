#include "cuda/slot.hpp"

#include <algorithm>

#include "cuda/plan.hpp"

namespace residual::cuda {

Slot::Slot(const Gpu& gpu)
    : gpu_(gpu),
      stream_(gpu.context.make_stream()),
      copy_stream_(gpu.context.make_stream()),
      event_(gpu.context.make_event()) {}

Slot::~Slot() {
  abandon();
}

template <typename Work>
void Slot::abandon_on_failure(Work work) {
  try {
    work();
  } catch (...) {
    abandon();
    throw;
  }
}

void Slot::start(const FrameView& frame, const Request& request) {
  validate(request.grid);
  const Plane plane = select_plane(frame, request.roi);
  const Context::Current current(gpu_.context);
  abandon_on_failure([&] {
    Launch launch = prepare(frame.memory, plane, request.bank, request.grid, Output::Sums);
    results_.expect(gpu_.context, stream_.get(), request.bank, peak_, launch);
    enqueue(frame, plane, launch);
  });
}

bool Slot::poll(std::chrono::nanoseconds patience) {
  if (spin(patience) && managed_ == 0) return true;
  // A failed kernel sends no results, but it has finished too, and finish() will say why.
  return RESIDUAL_CUDA_ATTEMPT(gpu_.context, cuStreamQuery, stream_.get()) != CUDA_ERROR_NOT_READY;
}

void Slot::finish(FrameSums& sums, std::chrono::nanoseconds patience) {
  abandon_on_failure([&] {
    if (managed_ != 0 || !spin(patience)) sleep_until_idle();
    if (!results_.arrived()) throw CudaError("a CUDA kernel ended without storing its sums");
    results_.take(sums);
  });
  sums.copied_bytes = copied_bytes_;
}

void Slot::residual(const FrameView& frame, const Filter& filter, const std::optional<Rect>& roi,
                    ResidualMatrix& matrix) {
  const Plane plane = select_plane(frame, roi);
  const Rect extent = residual_extent(plane.region, filter);
  matrix.width = extent.width;
  matrix.height = extent.height;
  matrix.values.resize(static_cast<std::size_t>(extent.width) * extent.height);
  if (extent.empty()) return;

  const bool same_filter = uploaded_bank_ && target_.output == Output::Matrix &&
                           uploaded_bank_->filters().front().same_taps(filter);
  const Bank bank = same_filter ? *uploaded_bank_ : Bank({filter});
  const std::size_t bytes = matrix.values.size() * sizeof(std::int32_t);
  const Context::Current current(gpu_.context);
  abandon_on_failure([&] {
    Launch launch = prepare(frame.memory, plane, bank, {}, Output::Matrix);
    matrix_.reserve(gpu_.context, stream_.get(), bytes);
    launch.matrix = matrix_.as<std::int32_t>();
    enqueue(frame, plane, launch);
    RESIDUAL_CUDA(cuMemcpyDtoHAsync, matrix.values.data(), device_address(launch.matrix), bytes,
                  stream_.get());
    sleep_until_idle();
  });
}

Launch Slot::prepare(Memory memory, const Plane& plane, const Bank& bank, Grid grid,
                     Output output) {
  const Target target = {output, plane.sampling.encoding == Encoding::Word,
                         plane.sampling.max_sample()};
  if (!(uploaded_bank_ && uploaded_bank_->is(bank) && target_ == target)) upload(bank, target);

  Launch launch;
  launch.layout = plan_layout(plane, bank, grid, gpu_.info,
                              choose_patches(gpu_.tuning, gpu_.info, memory, plane.region, grid));
  launch.filters = static_cast<int>(bank.size());
  launch.programs = programs_.as<Program>();
  launch.taps = reinterpret_cast<const std::uint32_t*>(launch.programs + launch.filters);
  return launch;
}

void Slot::upload(const Bank& bank, const Target& target) {
  const CompiledBank compiled = compile(bank, target);
  const std::size_t program_bytes = compiled.programs.size() * sizeof(Program);
  const std::size_t tap_bytes = compiled.taps.size() * sizeof(std::uint32_t);
  programs_.reserve(gpu_.context, stream_.get(), program_bytes + tap_bytes);

  // The driver has read a pageable source by the time it returns.
  const CUdeviceptr at = device_address(programs_.as<void>());
  RESIDUAL_CUDA(cuMemcpyHtoDAsync, at, compiled.programs.data(), program_bytes, stream_.get());
  if (tap_bytes > 0) {
    RESIDUAL_CUDA(cuMemcpyHtoDAsync, at + program_bytes, compiled.taps.data(), tap_bytes,
                  stream_.get());
  }
  uploaded_bank_ = bank;
  target_ = target;
  peak_ = compiled.peak;
}

void Slot::enqueue(FrameView frame, const Plane& plane, Launch& launch) {
  copied_bytes_ = 0;
  const Span all_blocks = {0, launch.layout.y.blocks()};
  // With no samples to read, the blocks only report their zeros.
  if (plane.region.empty()) return gpu_.kernels.launch(target_, launch, all_blocks, stream_.get());
  if (frame.producer_stream) {
    RESIDUAL_CUDA(cuEventRecord, event_.get(), static_cast<CUstream>(*frame.producer_stream));
    RESIDUAL_CUDA(cuStreamWaitEvent, (frame.memory == Memory::Host ? copy_stream_ : stream_).get(),
                  event_.get(), 0);
  }
  if (frame.memory == Memory::Host) return enqueue_in_bands(frame, plane, launch);
  if (frame.memory == Memory::Pageable && !gpu_.info.reads_pageable_memory) {
    throw Error(gpu_.info.name + " cannot read ordinary host memory in place");
  }
  if (frame.memory == Memory::Mapped) frame.data = mapped_address(frame.data);
  if (frame.memory == Memory::Unified && !gpu_.info.concurrent_managed_access) {
    RESIDUAL_CUDA(cuMemGetAddressRange, &managed_, nullptr, device_address(frame.data));
  }

  launch.source = plan_source(frame, plane);
  attach_managed(CU_MEM_ATTACH_SINGLE);
  gpu_.kernels.launch(target_, launch, all_blocks, stream_.get());
  attach_managed(CU_MEM_ATTACH_HOST);
}

/// Copies only the region's rows and columns. A band is filtered while the next is on its way.
void Slot::enqueue_in_bands(const FrameView& frame, const Plane& plane, Launch& launch) {
  const Rect& region = plane.region;
  const std::size_t width = static_cast<std::size_t>(region.width) * plane.sampling.step;
  const std::size_t pitch = (width + kChunkBytes - 1) / kChunkBytes * kChunkBytes;
  if (staging_.reserve(gpu_.context, stream_.get(), pitch * region.height)) {
    RESIDUAL_CUDA(cuStreamSynchronize, stream_.get());  // The zeroing must not overtake a copy.
  }
  Plane packed = {plane.sampling, 0, 1, {0, 0, region.width, region.height}};
  packed.sampling.mosaic = false;
  launch.source = plan_source({staging_.as<void>(), static_cast<std::ptrdiff_t>(pitch),
                               region.width, region.height, packed.sampling, Memory::Device},
                              packed);
  copied_bytes_ = width * region.height;

  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcPitch = frame.stride * plane.row_step;
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.dstPitch = pitch;
  copy.WidthInBytes = width;

  const Axis& y = launch.layout.y;
  const std::int64_t residuals = std::int64_t{region.width} * region.height * launch.filters;
  const auto bands = static_cast<int>(std::clamp<std::int64_t>(
      residuals / gpu_.info.multiprocessors / gpu_.tuning.residuals_per_band, 1,
      std::min(gpu_.tuning.max_bands, y.blocks())));
  for (int band = 0, copied_rows = 0; band < bands; ++band) {
    const Span block_rows = {band * y.blocks() / bands, (band + 1) * y.blocks() / bands};
    const int needed_rows = y.samples(y.anchors(block_rows.end - 1)).end;
    if (needed_rows > copied_rows) {
      copy.srcHost = plane.region_row(frame, copied_rows);
      copy.dstDevice = device_address(launch.source.data) + copied_rows * pitch;
      copy.Height = needed_rows - copied_rows;
      RESIDUAL_CUDA(cuMemcpy2DAsync, &copy, copy_stream_.get());
      RESIDUAL_CUDA(cuEventRecord, event_.get(), copy_stream_.get());
      RESIDUAL_CUDA(cuStreamWaitEvent, stream_.get(), event_.get(), 0);
      copied_rows = needed_rows;
    }
    gpu_.kernels.launch(target_, launch, block_rows, stream_.get());
  }
}

/// Without concurrent managed access, managed memory belongs to one stream or to the host.
void Slot::attach_managed(CUmemAttach_flags owner) {
  if (managed_ != 0) RESIDUAL_CUDA(cuStreamAttachMemAsync, stream_.get(), managed_, 0, owner);
}

bool Slot::spin(std::chrono::nanoseconds patience) {
  if (results_.arrived()) return true;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (std::chrono::steady_clock::now() < deadline) {
    if (results_.arrived()) return true;
  }
  return false;
}

void Slot::sleep_until_idle() {
  const Context::Current current(gpu_.context);
  RESIDUAL_CUDA(cuEventRecord, event_.get(), stream_.get());
  RESIDUAL_CUDA(cuEventSynchronize, event_.get());
  managed_ = 0;
}

/// Lets go of the frame whatever state it is in, and of all that its failure may have spoilt.
void Slot::abandon() noexcept {
  if (managed_ != 0) {
    RESIDUAL_CUDA_ATTEMPT(gpu_.context, cuStreamAttachMemAsync, stream_.get(), managed_, 0,
                          CU_MEM_ATTACH_HOST);
  }
  RESIDUAL_CUDA_ATTEMPT(gpu_.context, cuStreamSynchronize, copy_stream_.get());
  RESIDUAL_CUDA_ATTEMPT(gpu_.context, cuStreamSynchronize, stream_.get());
  managed_ = 0;
  uploaded_bank_.reset();
  results_.discard();
}

}  // namespace residual::cuda
