#pragma once

// kernels/cuda/primitives.cuh for the CPU. A block's threads run one after another, phase by phase.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "cuda/launch.hpp"
#include "cuda_double/kernels.hpp"
#include "cuda_double/memory.hpp"

#define RESIDUAL_DEVICE inline
#define RESIDUAL_UNROLL(times)
#define RESIDUAL_KERNEL(name, Parameters, body) \
  const bool name##_is_known = cuda_double::register_kernel(#name, bind<Parameters, body>);

namespace residual::cuda {

struct alignas(kChunkBytes) Chunk {
  std::uint32_t x, y, z, w;
};

struct alignas(kChunkBytes / 2) HalfChunk {
  std::uint32_t x, y;
};

template <typename Parameters, void (*kBody)(const Parameters&, const Block&)>
cuda_double::RunBlock bind(const void* parameters) {
  return [launch = *static_cast<const Parameters*>(parameters)](const Block& block) {
    kBody(launch, block);
  };
}

template <typename Value>
Value* global(Value* pointer, std::size_t count) {
  return static_cast<Value*>(cuda_double::reach(pointer, count * sizeof(Value)));
}

template <typename Part>
Part part(std::uint64_t word, int index) {
  return static_cast<Part>(word >> 8 * sizeof(Part) * index);
}

inline int warp_of(int thread) {
  return thread / kWarp;
}

/// The two rows that a lane's sums come from. Four neighbouring lanes hold them.
struct LeftMatrix {
  std::uint8_t rows[2][32];
};

/// Likewise the two columns, each held by four lanes.
struct RightMatrix {
  std::uint8_t columns[2][32];
};

/// Where the words of the `index`th of four lanes lie in a row or a column.
inline void place(std::uint8_t (&line)[32], int index, std::uint32_t first, std::uint32_t second) {
  std::memcpy(&line[4 * index], &first, sizeof first);
  std::memcpy(&line[16 + 4 * index], &second, sizeof second);
}

template <typename Part>
LeftMatrix left_matrix(int lane, Part part) {
  LeftMatrix matrix;
  for (int i = 0; i < 4; ++i) {
    const Chunk words = part(lane / 4 * 4 + i);
    place(matrix.rows[0], i, words.x, words.z);
    place(matrix.rows[1], i, words.y, words.w);
  }
  return matrix;
}

template <typename Part>
RightMatrix right_matrix(int lane, Part part) {
  RightMatrix matrix;
  for (int i = 0; i < 8; ++i) {
    const HalfChunk words = part(lane % 4 * 8 + i);
    place(matrix.columns[i / 4], i % 4, words.x, words.y);
  }
  return matrix;
}

template <typename LeftByte>
void multiply_add(const LeftMatrix& left, const RightMatrix& right, int (&sums)[4]) {
  for (int i = 0; i < 4; ++i) {
    int sum = sums[i];
    for (int k = 0; k < 32; ++k) {
      sum += static_cast<LeftByte>(left.rows[i / 2][k]) * right.columns[i % 2][k];
    }
    sums[i] = sum;
  }
}

inline std::uint32_t dot_bytes(std::uint32_t a, std::uint32_t b, std::uint32_t sum) {
  for (int i = 0; i < 4; ++i) sum += part<std::uint8_t>(a, i) * part<std::uint8_t>(b, i);
  return sum;
}

inline std::uint32_t weigh_bytes(std::uint32_t bytes, const std::uint32_t (&weights)[2],
                                 std::uint32_t sum) {
  for (int i = 0; i < 4; ++i) {
    sum += part<std::uint8_t>(bytes, i) * part<std::uint16_t>(weights[i / 2], i % 2);
  }
  return sum;
}

inline std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high, std::uint32_t selector) {
  const std::uint64_t both = std::uint64_t{high} << 32 | low;
  const std::uint32_t first = selector & 7;
  // Most selectors take four bytes in a row, and the double spends much of its time here.
  if (selector == 0x3210 + 0x1111 * first && first <= 4) return both >> 8 * first;
  const auto byte = [&](int i) {
    const int index = static_cast<int>(selector >> 4 * i & 7);
    return std::uint32_t{part<std::uint8_t>(both, index)} << 8 * i;
  };
  return byte(0) | byte(1) | byte(2) | byte(3);
}

inline std::uint32_t pick_bytes_or_signs(std::uint32_t low, std::uint32_t high,
                                         std::uint32_t selector) {
  std::uint32_t bytes = 0;
  for (int i = 0; i < 4; ++i) {
    const std::uint32_t digit = selector >> 4 * i & 15;
    const std::uint32_t byte = part<std::uint8_t>(std::uint64_t{high} << 32 | low, digit & 7);
    bytes |= (digit < 8 ? byte : byte / 128 * 255) << 8 * i;
  }
  return bytes;
}

inline std::uint32_t add_abs(int value, std::uint32_t sum) {
  return sum + (value < 0 ? -value : value);
}

inline std::uint32_t byte_distances(std::uint32_t a, std::uint32_t b) {
  std::uint32_t distances = 0;
  for (int i = 0; i < 4; ++i) {
    distances |= add_abs(part<std::uint8_t>(a, i) - part<std::uint8_t>(b, i), 0) << 8 * i;
  }
  return distances;
}

inline Chunk load_chunk(const void* global) {
  cuda_double::require(reinterpret_cast<std::uintptr_t>(global) % kChunkBytes == 0,
                       "a wide load is misaligned");
  return *static_cast<const Chunk*>(global);
}

inline void start_chunk_copy(void* shared, const void* global) {
  *static_cast<Chunk*>(shared) = load_chunk(global);
}

inline std::uint32_t load_word(const void* global) {
  cuda_double::require(reinterpret_cast<std::uintptr_t>(global) % sizeof(std::uint32_t) == 0,
                       "a word's load is misaligned");
  return *static_cast<const std::uint32_t*>(global);
}

inline void start_word_copy(std::uint32_t* shared, const std::uint32_t* global) {
  *shared = load_word(global);
}

inline void finish_copies() {}

inline unsigned start_order() {
  return 0;
}

inline void stand_by(int /*cycles*/) {}

template <typename Value>
Value load_surface(unsigned long long surface, int byte, int row) {
  const auto& array = *reinterpret_cast<const cuda_double::Array*>(surface);
  Value value;
  cuda_double::require(byte % sizeof(Value) == 0, "a surface load is misaligned");
  std::memcpy(&value, &array.bytes[array.locate(byte, row, sizeof(Value))], sizeof(Value));
  return value;
}

template <int kCount, typename Place>
void add_warp_sums(std::uint32_t* totals, Place place, int /*lane*/,
                   const std::uint32_t (&values)[kCount]) {
  for (int i = 0; i < kCount; ++i) totals[place(i)] += values[i];
}

inline int in_register(int value) {
  return value;
}

inline std::uint64_t atomic_add(std::uint64_t* word, std::uint64_t value) {
  return (*word += value) - value;
}

inline void atomic_add(std::uint32_t* word, std::uint32_t value) {
  *word += value;
}

inline void atomic_max(std::uint32_t* word, std::uint32_t value) {
  *word = std::max(*word, value);
}

inline std::uint32_t atomic_take(std::uint32_t* word) {
  return std::exchange(*word, 0);
}

inline void fence_for_blocks() {}
inline void fence_for_host() {}

inline void store_for_host(std::uint64_t* mapped, std::uint64_t value) {
  __atomic_store_n(mapped, value, __ATOMIC_RELEASE);
}

}  // namespace residual::cuda
