#pragma once

// Everything in the kernels that only a GPU can do. The test double has a file of the same name
// that does it on the CPU, so the code under device/ also runs where there is no GPU.

#include <cuda_pipeline_primitives.h>

#include <cstdint>
#include <type_traits>

#include "cuda/launch.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750
#error "The kernels need compute capability 7.5 or later"
#endif

#define RESIDUAL_DEVICE __device__ __forceinline__
#define RESIDUAL_PRAGMA(text) _Pragma(#text)
#define RESIDUAL_UNROLL(times) RESIDUAL_PRAGMA(unroll times)

/// Defines the kernel `name`, whose blocks each run `body(launch, block)`.
#define RESIDUAL_KERNEL(name, Parameters, body)                                \
  extern "C" __global__ void name(const __grid_constant__ Parameters launch) { \
    body(launch, Block::current());                                            \
  }

namespace residual::cuda {

using Chunk = uint4;
using HalfChunk = uint2;

struct Block {
  int x;
  int y;
  int z;
  std::uint8_t* shared;

  RESIDUAL_DEVICE static Block current() {
    extern __shared__ Chunk chunks[];
    return {static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y),
            static_cast<int>(blockIdx.z), reinterpret_cast<std::uint8_t*>(chunks)};
  }

  /// Runs `phase(thread)` on every thread, and waits for them all.
  template <typename Phase>
  RESIDUAL_DEVICE void each(Phase phase) const {
    last(phase);
    __syncthreads();
  }

  /// The same for the final phase, which nobody waits for.
  template <typename Phase>
  RESIDUAL_DEVICE void last(Phase phase) const {
    const unsigned thread = threadIdx.x;
    __builtin_assume(thread < kMaxThreads);
    phase(static_cast<int>(thread));
  }
};

/// Every pointer that a kernel gets from the host goes through this, with the number of values that
/// it may reach. The test double checks them, and so need not know any kernel's parameters.
template <typename Value>
RESIDUAL_DEVICE Value* global(Value* pointer, std::size_t /*count*/) {
  return pointer;
}

/// The same as thread / kWarp, but the compiler can tell that a warp's branches on it are uniform.
RESIDUAL_DEVICE int warp_of(int thread) {
  return __shfl_sync(~0U, thread / kWarp, 0);
}

/// A warp's 16x32 and 32x8 matrices of bytes, laid over its lanes as PTX's mma.m16n8k32 has them.
/// Each is made from `part(lane)`, which gives any lane's part, since the double needs them all.
using LeftMatrix = Chunk;
using RightMatrix = HalfChunk;

template <typename Part>
RESIDUAL_DEVICE LeftMatrix left_matrix(int lane, Part part) {
  return part(lane);
}

template <typename Part>
RESIDUAL_DEVICE RightMatrix right_matrix(int lane, Part part) {
  return part(lane);
}

#if __CUDA_ARCH__ >= 800
#define RESIDUAL_MMA(type)                                                     \
  asm volatile("mma.sync.aligned.m16n8k32.row.col.s32." type                   \
               ".u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
               : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])    \
               : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y))
#else
// Turing multiplies a quarter of the left matrix at a time.
#define RESIDUAL_MMA_QUARTER(type, first, a, b)             \
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32." type \
               ".u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"      \
               : "+r"(sums[first]), "+r"(sums[first + 1])   \
               : "r"(a), "r"(b))
#define RESIDUAL_MMA(type)                        \
  RESIDUAL_MMA_QUARTER(type, 0, left.x, right.x); \
  RESIDUAL_MMA_QUARTER(type, 2, left.y, right.x); \
  RESIDUAL_MMA_QUARTER(type, 0, left.z, right.y); \
  RESIDUAL_MMA_QUARTER(type, 2, left.w, right.y)
#endif

/// Adds the lane's part of `left` times `right`, whose bytes are unsigned. Every lane must call it.
template <typename LeftByte>
RESIDUAL_DEVICE void multiply_add(LeftMatrix left, RightMatrix right, int (&sums)[4]) {
  if constexpr (std::is_signed_v<LeftByte>) {
    RESIDUAL_MMA("s8");
  } else {
    RESIDUAL_MMA("u8");
  }
}

/// `sum` plus four unsigned bytes times four others.
RESIDUAL_DEVICE std::uint32_t dot_bytes(std::uint32_t a, std::uint32_t b, std::uint32_t sum) {
  return __dp4a(a, b, sum);
}

/// `sum` plus four bytes times four unsigned 16-bit weights.
RESIDUAL_DEVICE std::uint32_t weigh_bytes(std::uint32_t bytes, const std::uint32_t (&weights)[2],
                                          std::uint32_t sum) {
  return __dp2a_hi(weights[1], bytes, __dp2a_lo(weights[0], bytes, sum));
}

/// Each hexadecimal digit of `selector` picks one of the eight bytes of `low` and `high`.
RESIDUAL_DEVICE std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high,
                                         std::uint32_t selector) {
  return __byte_perm(low, high, selector);
}

/// The same, but a digit with its top bit set gives its byte's sign: 0 or 255.
RESIDUAL_DEVICE std::uint32_t pick_bytes_or_signs(std::uint32_t low, std::uint32_t high,
                                                  std::uint32_t selector) {
  std::uint32_t bytes;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(low), "r"(high), "r"(selector));
  return bytes;
}

RESIDUAL_DEVICE std::uint32_t add_abs(int value, std::uint32_t sum) {
  return __sad(value, 0, sum);
}

/// Each byte's distance from the same byte of the other word.
RESIDUAL_DEVICE std::uint32_t byte_distances(std::uint32_t a, std::uint32_t b) {
  return __vabsdiffu4(a, b);
}

RESIDUAL_DEVICE Chunk load_chunk(const std::uint8_t* global) {
  return __ldg(reinterpret_cast<const Chunk*>(global));
}

RESIDUAL_DEVICE std::uint32_t load_word(const std::uint8_t* global) {
  // Volatile, or the compiler moves each load down to its use, and they wait one after another.
  std::uint32_t word = 0;
  asm volatile("ld.global.nc.u32 %0, [%1];" : "=r"(word) : "l"(global));
  return word;
}

/// Starts a copy that bypasses the registers. finish_copies() waits for this thread's copies.
RESIDUAL_DEVICE void start_chunk_copy(void* shared, const void* global) {
  __pipeline_memcpy_async(shared, global, kChunkBytes);
}

RESIDUAL_DEVICE void start_word_copy(std::uint32_t* shared, const std::uint32_t* global) {
  __pipeline_memcpy_async(shared, global, sizeof *shared);
}

RESIDUAL_DEVICE void finish_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// The block's place in the order in which a launch's blocks usually start.
RESIDUAL_DEVICE unsigned start_order() {
  return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

/// Leaves the multiprocessor to other warps for a while.
RESIDUAL_DEVICE void stand_by(int cycles) {
  constexpr int kNapNanoseconds = 100;
  for (const long long end = clock64() + cycles; clock64() < end;) __nanosleep(kNapNanoseconds);
}

/// Surface loads address bytes, whatever the array's element type.
template <typename Value>
RESIDUAL_DEVICE Value load_surface(unsigned long long surface, int byte, int row) {
  return surf2Dread<Value>(surface, byte, row);
}

RESIDUAL_DEVICE std::uint32_t warp_sum(std::uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, value);
#else
  for (int gap = kWarp / 2; gap > 0; gap /= 2) value += __shfl_xor_sync(~0U, value, gap);
  return value;
#endif
}

/// Adds each value's sum over the warp to `totals[place(index)]`, in shared memory. Every lane must
/// call it.
template <int kCount, typename Place>
RESIDUAL_DEVICE void add_warp_sums(std::uint32_t* totals, Place place, int lane,
                                   const std::uint32_t (&values)[kCount]) {
  std::uint32_t own = 0;
  RESIDUAL_UNROLL(kCount)
  for (int i = 0; i < kCount; ++i) {
    const std::uint32_t sum = warp_sum(values[i]);
    if (lane == i) own = sum;
  }
  if (lane < kCount) atomicAdd(totals + place(lane), own);
}

/// Keeps a value in a register, where the compiler would work it out again for every filter.
RESIDUAL_DEVICE int in_register(int value) {
  asm volatile("mov.b32 %0, %0;" : "+r"(value));
  return value;
}

/// Returns the value before the addition.
RESIDUAL_DEVICE std::uint64_t atomic_add(std::uint64_t* word, std::uint64_t value) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(word), value);
}

RESIDUAL_DEVICE void atomic_add(std::uint32_t* word, std::uint32_t value) {
  atomicAdd(word, value);
}

RESIDUAL_DEVICE void atomic_max(std::uint32_t* word, std::uint32_t value) {
  atomicMax(word, value);
}

/// Returns the value, and leaves 0.
RESIDUAL_DEVICE std::uint32_t atomic_take(std::uint32_t* word) {
  return atomicExch(word, 0U);
}

/// Other blocks see this block's earlier stores, up to its last barrier, before its later ones.
RESIDUAL_DEVICE void fence_for_blocks() {
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
}

/// The same for the host, and for all the stores that this thread has heard of.
RESIDUAL_DEVICE void fence_for_host() {
  asm volatile("fence.acq_rel.sys;" ::: "memory");
}

RESIDUAL_DEVICE void store_for_host(std::uint64_t* mapped, std::uint64_t value) {
  asm volatile("st.relaxed.sys.global.u64 [%0], %1;" ::"l"(mapped), "l"(value) : "memory");
}

}  // namespace residual::cuda
