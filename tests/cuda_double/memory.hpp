#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

namespace cuda_double {

[[noreturn]] void misuse(const char* what);

inline void require(bool condition, const char* otherwise) {
  if (!condition) misuse(otherwise);
}

/// Memory with two addresses: the one that callers get, and one that only the "GPU" uses.
/// That lets the first be locked against the host while work goes on.
class Allocation {
 public:
  enum class Kind { Device, Pinned, Managed };

  Allocation(Kind kind, std::size_t bytes);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  Kind kind() const { return kind_; }
  std::uint8_t* address() const { return address_; }
  std::size_t size() const { return size_; }
  std::uint8_t* gpu_address(const void* pointer) const;

  void allow_host(bool allowed);

  /// Managed memory: the stream that it was last attached to, or null for the host.
  CUstream owner = nullptr;

 private:
  Kind kind_;
  std::size_t size_;
  std::uint8_t* address_ = nullptr;
  std::uint8_t* gpu_address_ = nullptr;
};

class Heap {
 public:
  void* allocate(Allocation::Kind kind, std::size_t bytes);
  void free(const void* address);

  /// In whole pages, and of every kind, as on a Jetson.
  std::size_t bytes() const;

  /// The allocation that holds `pointer`, or null for ordinary host memory.
  Allocation* find(const void* pointer) const;

  /// Where the GPU finds `bytes` at `pointer`, which must lie within one allocation.
  std::uint8_t* resolve(const void* pointer, std::size_t bytes) const;

 private:
  std::map<const std::uint8_t*, std::unique_ptr<Allocation>> allocations_;
};

/// A CUDA array. Like block-linear memory, it is not stored in rows.
struct Array {
  static constexpr std::size_t kColumnBytes = 16;

  Array(std::size_t bytes_in_row, std::size_t height)
      : row_bytes(bytes_in_row), rows(height), bytes((row_bytes + kColumnBytes) * rows) {}

  std::size_t locate(std::size_t byte, std::size_t row, std::size_t size = 1) const {
    require(byte < row_bytes && byte + size <= row_bytes && row < rows, "outside an array");
    return (byte / kColumnBytes * rows + row) * kColumnBytes + byte % kColumnBytes;
  }

  std::size_t row_bytes;
  std::size_t rows;
  std::vector<std::uint8_t> bytes;
};

}  // namespace cuda_double
