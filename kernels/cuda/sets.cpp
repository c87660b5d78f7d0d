#include "cuda/sets.hpp"

#include <algorithm>
#include <tuple>

namespace residual::cuda {
namespace {

/// The tasks of a submission have the same `roi`.
bool are_alike(const FrameView& a, const FrameView& b) {
  return a.memory == b.memory && a.width == b.width && a.height == b.height &&
         a.stride == b.stride && a.sampling == b.sampling &&
         (device_address(a.data) - device_address(b.data)) % kChunkBytes == 0;
}

bool are_alike(const Task& a, const Task& b) {
  return are_alike(a.frame, b.frame) && a.levels == b.levels && a.mask == b.mask &&
         a.has_previous == b.has_previous;
}

int round_of(const Tasks& tasks, std::size_t index) {
  const std::shared_ptr<History>& history = tasks[index].history;
  if (!history) return 0;
  const auto is_same_source = [&](const Task& task) { return task.history == history; };
  return static_cast<int>(std::count_if(tasks.data(), &tasks[index], is_same_source));
}

bool goes_before(const FrameSet& a, const FrameSet& b) {
  return std::tie(a.round, a.staged, a.words) < std::tie(b.round, b.staged, b.words);
}

}  // namespace

void sort_into_sets(const Transport& transport, std::vector<FrameSet>& sets) {
  const Tasks& tasks = transport.tasks();
  sets.clear();
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    FrameSet alone = FrameSet::of_one(transport, i);
    alone.round = round_of(tasks, i);
    const auto set = std::find_if(sets.begin(), sets.end(), [&](const FrameSet& other) {
      return other.size < kMaxFramesPerSet && other.may_join(alone) &&
             are_alike(tasks[other.tasks.front()], tasks[i]);
    });
    if (set != sets.end()) {
      set->tasks[set->size++] = i;
    } else {
      sets.insert(std::upper_bound(sets.begin(), sets.end(), alone, goes_before), alone);
    }
  }
}

}  // namespace residual::cuda
