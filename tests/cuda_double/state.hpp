#pragma once

#include <cuda.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string_view>

#include "cuda_double/control.hpp"
#include "cuda_double/memory.hpp"

/// A point in a stream: it is passed once the stream has done `position` operations.
struct CUevent_st {
  std::shared_ptr<const std::uint64_t> progress = std::make_shared<std::uint64_t>(0);
  std::uint64_t position = 0;

  bool passed() const { return *progress >= position; }
};

struct CUstream_st {
  struct Operation {
    std::function<void()> run;
    CUevent_st after = {};
    bool is_kernel = false;
  };

  std::deque<Operation> queue;
  std::shared_ptr<std::uint64_t> progress = std::make_shared<std::uint64_t>(0);

  CUevent_st end() const { return {progress, *progress + queue.size()}; }
};

namespace cuda_double {

/// The whole driver. One lock guards it, and one thread plays the GPU.
class State final : public Control {
 public:
  using Lock = std::unique_lock<std::mutex>;

  /// Whether a call needs a current context, and whether fail("") may pick it.
  enum class Role { Setup, Work, Release };

  static State& get();

  Lock lock() const { return Lock(mutex_); }

  /// Counts a call. Returns false if it is the one that was planned to fail.
  bool admit(std::string_view symbol, Role role);

  void enqueue(CUstream stream, CUstream_st::Operation operation);
  CUresult wait(Lock& lock, const CUevent_st& point);
  CUresult status() const { return crashed_ ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS; }

  void reset(Model new_model) override;
  void hold(bool held) override;
  void fail(const std::string& function, int successes) override;
  bool failed() const override;
  void crash_next_kernel() override;
  Calls take_calls() override;
  int live_resources() const override;

  static thread_local std::vector<CUcontext> context_stack;
  Model model = Model::Orin;
  Heap heap;
  std::vector<CUstream> streams;
  int resources = 0;

 private:
  struct PlannedFailure {
    std::string function;
    int successes;
  };

  State();
  CUstream next_runnable() const;
  [[noreturn]] void run_gpu();

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Calls calls_;
  std::optional<PlannedFailure> failure_;
  bool failed_ = false;
  bool held_ = false;
  bool crash_planned_ = false;
  bool crashed_ = false;
};

}  // namespace cuda_double

/// Opens a driver function: takes `lock` on `state`, counts the call, and fails it if planned.
/// A release goes on even so, and returns `outcome`, as its caller can do nothing about a failure.
#define DRIVER_CALL(role)                                                                         \
  using Role = cuda_double::State::Role;                                                          \
  auto& state = cuda_double::State::get();                                                        \
  [[maybe_unused]] auto lock = state.lock();                                                      \
  const CUresult outcome = state.admit(__func__, Role::role) ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN; \
  if (outcome != CUDA_SUCCESS && Role::role != Role::Release) return outcome
