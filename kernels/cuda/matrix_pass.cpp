// Pass::Matrix on a GPU. Its kernels are in device/matrix_pass.cuh.

#include "cuda/patch_kernel.hpp"

namespace residual::cuda {
namespace {

class MatrixPass final : public Worker {
 public:
  MatrixPass(const Gpu& gpu, Transport& transport)
      : gpu_(gpu),
        transport_(transport),
        uploads_(gpu.context),
        kernel_(gpu, transport, uploads_, "residual_matrix") {}

  void start(const Tasks& tasks, const Analysis& analysis) override {
    const Bank& bank = analysis.request.bank;
    if (matrices_.size() < tasks.size()) matrices_.resize(tasks.size());
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      Matrix& matrix = matrices_[i];
      matrix.extent = residual_extent(tasks[i].plane.region, bank.filters().front());
      if (matrix.extent.empty()) continue;
      MatrixLaunch launch;
      const FrameSet set = FrameSet::of_one(transport_, i);
      kernel_.plan(launch, set, analysis);
      matrix.stays_on_device =
          tasks[i].matrix != nullptr && is_on_device(tasks[i].frame) && !transport_.is_staged(i);
      if (!matrix.stays_on_device) {
        matrix.values.reserve(gpu_.context, transport_.stream(), matrix.bytes());
      }
      launch.matrix = matrix.stays_on_device ? tasks[i].matrix : matrix.values.as<std::int32_t>();
      kernel_.run(launch, set);
    }
  }

  /// It writes no stamp to poll, so the caller asks the stream.
  bool poll(std::chrono::nanoseconds /*spin*/) override { return false; }

  void finish(std::vector<Outcome>& outcomes, std::chrono::nanoseconds /*spin*/) override {
    const Context::Current current(gpu_.context);
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      const Matrix& matrix = matrices_[i];
      std::int32_t* given = transport_.tasks()[i].matrix;
      if (given == nullptr) resize(outcomes[i].matrix, matrix.extent);
      if (matrix.extent.empty() || matrix.stays_on_device) continue;
      RESIDUAL_CUDA(cuMemcpyDtoHAsync, given != nullptr ? given : outcomes[i].matrix.values.data(),
                    device_address(matrix.values.as<void>()), matrix.bytes(), transport_.stream());
    }
    transport_.wait();
  }

 private:
  struct Matrix {
    Rect extent;
    bool stays_on_device = false;
    Scratch values{Memory::Device};

    std::size_t bytes() const { return sizeof(std::int32_t) * extent.width * extent.height; }
  };

  const Gpu& gpu_;
  Transport& transport_;
  Uploads uploads_;
  PatchKernel kernel_;
  std::vector<Matrix> matrices_;  ///< For each task. It never shrinks.
};

}  // namespace

std::unique_ptr<Worker> make_matrix_pass(const Gpu& gpu, Transport& transport) {
  return std::make_unique<MatrixPass>(gpu, transport);
}

}  // namespace residual::cuda
