// NPP at its best: buffers allocated once, one stream, and one asynchronous copy of the results.

#include <nppi.h>

#include <algorithm>
#include <numeric>

#include "bench/peers.hpp"
#include "residual/reference.hpp"

namespace residual::bench {
namespace {

constexpr int kTotals = 3;
constexpr int kTapsEach = 25;

void require(NppStatus status) {
  if (status != NPP_SUCCESS) throw Error("NPP failed with status " + std::to_string(status));
}

NppStreamContext describe(const Card& card, CUstream stream) {
  const int ordinal = card.device->info().ordinal;
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    RESIDUAL_CUDA(cuDeviceGetAttribute, &value, which, ordinal);
    return value;
  };
  NppStreamContext npp = {};
  npp.hStream = stream;
  npp.nStreamFlags = CU_STREAM_NON_BLOCKING;
  npp.nCudaDeviceId = ordinal;
  npp.nMultiProcessorCount = card.device->info().multiprocessors;
  npp.nMaxThreadsPerMultiProcessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  npp.nMaxThreadsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  npp.nSharedMemPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  npp.nCudaDevAttrComputeCapabilityMajor = card.device->info().compute_capability / 10;
  npp.nCudaDevAttrComputeCapabilityMinor = card.device->info().compute_capability % 10;
  return npp;
}

/// NPP convolves, so it takes each filter's taps backwards.
std::shared_ptr<void> upload_taps(const Card& card, const Bank& bank) {
  std::vector<float> taps(bank.size() * kTapsEach);
  for (std::size_t i = 0; i < bank.size(); ++i) {
    const Filter& filter = bank.filters()[i];
    const int count = filter.rows() * filter.cols();
    for (int k = 0; k < count; ++k) {
      taps[i * kTapsEach + count - 1 - k] = filter.tap(k / filter.cols(), k % filter.cols());
    }
  }
  auto memory = card.device->allocate(Memory::Device, taps.size() * sizeof(float));
  card.device->upload(memory.get(), taps.data(), taps.size() * sizeof(float));
  return memory;
}

std::size_t scratch_bytes(NppiSize size, const NppStreamContext& npp) {
  std::size_t bytes[kTotals] = {};
  require(nppiSumGetBufferHostSize_16s_C1R_Ctx(size, &bytes[0], npp));
  require(nppiNormL1GetBufferHostSize_16s_C1R_Ctx(size, &bytes[1], npp));
  require(nppiNormL2GetBufferHostSize_16s_C1R_Ctx(size, &bytes[2], npp));
  return *std::max_element(std::begin(bytes), std::end(bytes));
}

/// A bank's filters and sums, on one stream.
class Filtering {
 public:
  Filtering(const Card& card, const Bank& its_bank, const FrameView& shape,
            std::size_t result_bytes)
      : stream(card.context.make_stream()),
        npp(describe(card, stream.get())),
        pitch((shape.width * 2 + 511) / 512 * 512),
        bank_(its_bank),
        shape_(shape),
        result_bytes_(result_bytes),
        taps_(upload_taps(card, bank_)),
        scratch_(card.device->allocate(Memory::Device, scratch_bytes(size(1), npp))),
        on_device_(card.device->allocate(Memory::Device, result_bytes)),
        on_host_(card.device->allocate(Memory::Mapped, result_bytes)) {}

  NppiSize size(int side) const { return {shape_.width - side + 1, shape_.height - side + 1}; }

  void filter(const FrameView& frame, std::size_t index, Npp16s* residual) const {
    const int side = bank_.filters()[index].rows();
    const auto* corner = static_cast<const Npp8u*>(frame.data) + (side - 1) * (frame.stride + 1);
    if (bank_.filters()[index].name() == "identity") {
      return require(
          nppiConvert_8u16s_C1R_Ctx(corner, frame.stride, residual, pitch, size(1), npp));
    }
    // With any other anchor, NPP 13.0 misplaces most of a wide frame's 5x5 residuals.
    const NppiPoint anchor = {0, 0};
    require(nppiFilter32f_8u16s_C1R_Ctx(corner, frame.stride, residual, pitch, size(side),
                                        static_cast<float*>(taps_.get()) + index * kTapsEach,
                                        {side, side}, anchor, npp));
  }

  /// Stores the `index`th set of totals among the results.
  void add_up(const Npp16s* residual, int side, std::size_t index) const {
    auto* work = static_cast<Npp8u*>(scratch_.get());
    double* out = on_device<double>(0) + index * kTotals;
    require(nppiSum_16s_C1R_Ctx(residual, pitch, size(side), work, out, npp));
    require(nppiNorm_L1_16s_C1R_Ctx(residual, pitch, size(side), out + 1, work, npp));
    require(nppiNorm_L2_16s_C1R_Ctx(residual, pitch, size(side), out + 2, work, npp));
  }

  void fetch_results() const {
    RESIDUAL_CUDA(cuMemcpyDtoHAsync, on_host_.get(), cuda::device_address(on_device_.get()),
                  result_bytes_, stream.get());
    RESIDUAL_CUDA(cuStreamSynchronize, stream.get());
  }

  void verify(std::size_t index, const Sums& exact) const {
    const double* got = on_host<double>(0) + index * kTotals;
    verify_peer("NPP", exact, got[0], got[1], got[2] * got[2], 1e-6);
  }

  template <typename Value>
  Value* on_device(std::size_t byte) const {
    return reinterpret_cast<Value*>(static_cast<char*>(on_device_.get()) + byte);
  }

  template <typename Value>
  const Value* on_host(std::size_t byte) const {
    return reinterpret_cast<const Value*>(static_cast<const char*>(on_host_.get()) + byte);
  }

  const cuda::Stream stream;
  const NppStreamContext npp;
  const int pitch;  ///< Of a residual.

 private:
  Bank bank_;
  FrameView shape_;
  std::size_t result_bytes_;
  std::shared_ptr<void> taps_;
  std::shared_ptr<void> scratch_;
  std::shared_ptr<void> on_device_;
  std::shared_ptr<void> on_host_;
};

}  // namespace

Timing time_npp(const Card& card, const Frames& frames, const Bank& bank,
                const std::vector<Rect>& boxes) {
  const auto crop = [](FrameView frame, const Rect& box) {
    frame.data = static_cast<const Npp8u*>(frame.data) + box.y * frame.stride + box.x;
    frame.width = box.width;
    frame.height = box.height;
    return frame;
  };
  const FrameView shape = crop(frames.on_host(), boxes.front());
  const Filtering filtering(card, bank, shape,
                            boxes.size() * bank.size() * kTotals * sizeof(double));
  const auto image = card.device->allocate(Memory::Device, filtering.pitch * shape.height);
  auto* residual = static_cast<Npp16s*>(image.get());

  const auto run_bank = [&](std::size_t run) {
    std::size_t result = 0;
    for (const Rect& box : boxes) {
      for (std::size_t i = 0; i < bank.size(); ++i) {
        filtering.filter(crop(frames.views()[run % frames.views().size()], box), i, residual);
        filtering.add_up(residual, bank.filters()[i].rows(), result++);
      }
    }
    filtering.fetch_results();
  };

  run_bank(0);
  std::size_t result = 0;
  for (const Rect& box : boxes) {
    for (const FilterSums& exact : reference::sums(frames.on_host(), {bank, {}, box}).filters) {
      filtering.verify(result++, exact.total);
    }
  }
  return time_runs(kBudget, run_bank);
}

/// It keeps each filter's last residual. NPP has no masked histogram, so that counts every pixel.
Timing time_npp_evidence(const Card& card, const Footage& footage) {
  constexpr Grid kCells = Thumbnail::kLargest;
  constexpr std::size_t kHistogramAt = 256;
  constexpr std::size_t kThumbnailAt = kHistogramAt + Histogram::kBins * sizeof(Npp32s);
  const Analysis analysis = all_evidence({});
  const Bank& bank = analysis.request.bank;
  const FrameView& shape = footage[0];
  const Filtering filtering(card, bank, shape, kThumbnailAt + kCells.cols * kCells.rows);
  const NppStreamContext& npp = filtering.npp;
  const NppiSize whole = filtering.size(1);
  const int pitch = filtering.pitch;

  const auto allocate = [&](std::size_t bytes) {
    return card.device->allocate(Memory::Device, bytes);
  };
  const std::vector<std::uint8_t> drawn = draw_mask(analysis, shape);
  const auto mask = allocate(drawn.size());
  card.device->upload(mask.get(), drawn.data(), drawn.size());
  const auto images = allocate((2 * bank.size() + 1) * pitch * shape.height);
  const auto image = [&](std::size_t index) {
    return static_cast<Npp16s*>(images.get()) + index * pitch / sizeof(Npp16s) * shape.height;
  };
  std::size_t histogram_bytes = 0;
  require(nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(whole, Histogram::kBins + 1, &histogram_bytes,
                                                    npp));
  const auto histogram_scratch = allocate(histogram_bytes);

  const auto run_bank = [&](std::size_t run) {
    const FrameView& frame = footage[run];
    Npp16s* change = image(2 * bank.size());
    for (std::size_t i = 0; i < bank.size(); ++i) {
      const int side = bank.filters()[i].rows();
      Npp16s* residual = image(2 * i + run % 2);
      const auto* ignored = static_cast<const Npp8u*>(mask.get()) + side / 2 * (shape.width + 1);
      filtering.filter(frame, i, residual);
      require(nppiSet_16s_C1MR_Ctx(0, residual, pitch, filtering.size(side), ignored, shape.width,
                                   npp));
      filtering.add_up(residual, side, 2 * i);
      require(nppiSub_16s_C1RSfs_Ctx(image(2 * i + (run + 1) % 2), pitch, residual, pitch, change,
                                     pitch, filtering.size(side), 0, npp));
      filtering.add_up(change, side, 2 * i + 1);
    }
    const auto* pixels = static_cast<const Npp8u*>(frame.data);
    require(nppiHistogramEven_8u_C1R_Ctx(pixels, frame.stride, whole,
                                         filtering.on_device<Npp32s>(kHistogramAt),
                                         Histogram::kBins + 1, 0, Histogram::kBins,
                                         static_cast<Npp8u*>(histogram_scratch.get()), npp));
    require(nppiResize_8u_C1R_Ctx(pixels, frame.stride, whole, {0, 0, whole.width, whole.height},
                                  filtering.on_device<Npp8u>(kThumbnailAt), kCells.cols,
                                  {kCells.cols, kCells.rows}, {0, 0, kCells.cols, kCells.rows},
                                  NPPI_INTER_SUPER, npp));
    filtering.fetch_results();
  };

  run_bank(0);
  run_bank(1);
  const Outcome exact = footage.expected(analysis);
  for (std::size_t i = 0; i < bank.size(); ++i) {
    filtering.verify(2 * i, exact.sums[i].total);
    filtering.verify(2 * i + 1, exact.evidence.changes[i].total);
  }
  const auto* bins = filtering.on_host<Npp32s>(kHistogramAt);
  if (std::accumulate(bins, bins + Histogram::kBins, 0) != whole.width * whole.height) {
    throw Error("NPP gave a wrong histogram");
  }
  return time_runs(kBudget, run_bank);
}

}  // namespace residual::bench
