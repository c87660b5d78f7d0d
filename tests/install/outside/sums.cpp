// Prints a small frame's sum from the C++ API, and then catches the library's error.

#include <cstdio>
#include <residual/cuda.hpp>

int main() {
  const unsigned char pixels[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 20};
  const residual::Bank bank({residual::Filter("mine", {{1, 0}, {0, -2}})});
  const residual::FrameSums sums = residual::make_cpu_engine()->sums({pixels, 4, 4, 3}, {bank});
  std::printf("%lld", static_cast<long long>(sums.filters[0].total.sum));
  try {
    residual::cuda::open_device(99);
  } catch (const residual::CudaError&) {
    std::puts(" and no such GPU");
  }
}
