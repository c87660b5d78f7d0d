// Every pass's kernels, as one module. The host finds them by name.

#include "cuda/device/boxes.cuh"
#include "cuda/device/evidence_pass.cuh"
#include "cuda/device/matrix_pass.cuh"
#include "cuda/device/mixed.cuh"
#include "cuda/device/srm_pass.cuh"
#include "cuda/device/sums_pass.cuh"
