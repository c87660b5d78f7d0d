// The kernel is in device/boxes.cuh.

#include "cuda/box_sums.hpp"

#include <algorithm>

#include "cuda/cutting.hpp"
#include "cuda/history.hpp"
#include "cuda/plan.hpp"
#include "cuda/results.hpp"
#include "residual/limits.hpp"

namespace residual::cuda {
namespace {

constexpr int kBoxesInPart = 32;
/// Each frame may leave a page nearly empty.
constexpr int kMostPages = kMaxBoxes + divide_up(tuning::kBoxJobs, tuning::kJobsInPage);

bool has_words(const Task& task) {
  return bytes_per_sample(task.plane.sampling) == 2;
}

/// An empty box has one, which reports zeros.
int patches_in(const Rect& box, const Layout& layout) {
  const auto along = [](int side, const Axis& axis) {
    return side <= axis.patch ? 1 : divide_up(side, axis.patch);
  };
  return along(box.width, layout.x) * along(box.height, layout.y);
}

BoxedFrame describe(const Task& task, const std::uint32_t* mask) {
  Plane whole = task.plane;
  whole.region = {};
  return {plan_pixels(task.frame, whole), address_of(task.frame), mask,
          mask != nullptr ? count_segments(task.boxes.mask->region()) : 0, has_words(task)};
}

}  // namespace

void BoxSums::start(const Bank& bank) {
  const Tasks& tasks = transport_.tasks();
  boxes_ = 0;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (tasks[i].boxes.size == 0) continue;
    boxes_ += static_cast<int>(tasks[i].boxes.size);
    if (transport_.is_staged(i)) transport_.copy_rows(i, tasks[i].frame.height);
  }
  if (boxes_ == 0) return;

  stream_ = transport_.stream_for_boxes();
  if (!bank_ || !bank_->is(bank)) plan(bank);
  const int pages = write_pages(divide_up(expect(bank), tuning::kBoxJobs));
  void* arguments[] = {&launch_};
  RESIDUAL_CUDA(cuLaunchKernel, kernel_, tuning::kJobsInPage, pages, 1,
                launch_.bytes.layout.warps * kWarp, 1, 1, launch_.page_at + sizeof(BoxPage),
                stream_, arguments, nullptr);
}

void BoxSums::count_residuals() {
  counts_.clear();
  for (const Task& task : transport_.tasks()) {
    if (task.boxes.size > 0) task.boxes.count_residuals(*bank_, counts_);
  }
}

/// Takes all the memory that any batch can need, as the number of boxes is always changing.
void BoxSums::plan(const Bank& bank) {
  if (kernel_ == nullptr) kernel_ = gpu_.kernel("residual_boxes");
  if (pages_.reserve(gpu_.context, stream_, 2 * kMostPages * sizeof(BoxPage))) {
    pages_on_device_ = static_cast<const BoxPage*>(mapped_address(pages_.as<void>()));
  }
  words_.reserve(gpu_.context, stream_, kMaxBoxes * bank.size() * kTileQuantities * 2);
  counts_.reserve(kMaxBoxes * bank.size());

  launch_.bytes.layout = plan_box_layout(bank, Encoding::Byte, gpu_.info, gpu_.sizes.boxes);
  launch_.words.layout = plan_box_layout(bank, Encoding::Word, gpu_.info, gpu_.sizes.boxes);
  launch_.page_at = std::max(launch_.bytes.layout.shared_bytes, launch_.words.layout.shared_bytes);
  bank_ = bank;
}

/// Gives the launch its programs and its words. Returns how many patches the boxes have.
int BoxSums::expect(const Bank& bank) {
  int patches = 0;
  int largest_area = 0;
  int max_byte = 0;
  int max_word = 0;
  for (const Task& task : transport_.tasks()) {
    const SumsLaunch& kind = kind_for(task);
    int& max_sample = has_words(task) ? max_word : max_byte;
    if (task.boxes.size > 0) max_sample = std::max(max_sample, task.plane.sampling.max_sample());
    for (const Rect& box : task.boxes) {
      patches += patches_in(box, kind.layout);
      largest_area = std::max(largest_area, box.width * box.height);
    }
  }
  const auto give_programs = [&](SumsLaunch& kind, bool words, int max_sample) {
    return max_sample == 0
               ? 0
               : uploads_.give_programs(stream_, kind, bank, {Pass::Sums, words, max_sample});
  };
  const std::int64_t peak = std::max(give_programs(launch_.bytes, false, max_byte),
                                     give_programs(launch_.words, true, max_word));
  const int filters = static_cast<int>(bank.size());
  const int words_per_quantity = count_words_per_quantity(largest_area, peak);
  const Words sums =
      words_.expect(gpu_.context, stream_, boxes_, filters * kTileQuantities * words_per_quantity);
  for (SumsLaunch* kind : {&launch_.bytes, &launch_.words}) {
    kind->sums = sums;
    kind->words_per_quantity = words_per_quantity;
    kind->block_sums = filters;
  }
  return patches;
}

/// Returns how many there are.
int BoxSums::write_pages(int patches_per_job) {
  static_assert(kMaxFrameSide <= UINT16_MAX && kMaxPatchesPerTile <= UINT16_MAX);
  const auto narrow = [](int value) { return static_cast<std::uint16_t>(value); };
  // A spare job has no result to wait for, so its block may yet read the last launch's pages.
  first_page_ = kMostPages - first_page_;
  launch_.pages = pages_on_device_ + first_page_;
  BoxPage* const pages = pages_.as<BoxPage>() + first_page_;
  BoxPage* page = pages;
  std::uint16_t index = 0;
  for (const Task& task : transport_.tasks()) {
    if (task.boxes.size == 0) continue;
    const BoxedFrame frame = describe(task, uploads_.words_of(stream_, task.boxes.mask));
    const Layout& layout = kind_for(task).layout;
    int filled = 0;
    const auto add = [&](const BoxJob& job) {
      page->jobs[filled++] = job;
      if (filled < tuning::kJobsInPage) return;
      page++->frame = frame;
      filled = 0;
    };
    for (const Rect& box : task.boxes) {
      const int patches = patches_in(box, layout);
      for (int first = 0; first < patches; first += patches_per_job) {
        add({narrow(box.x), narrow(box.y), narrow(box.width), narrow(box.height), narrow(first),
             narrow(std::min(patches, first + patches_per_job)), index});
      }
      ++index;
    }
    while (filled > 0) add({});
  }
  return static_cast<int>(page - pages);
}

SumsLaunch& BoxSums::kind_for(const Task& task) {
  return has_words(task) ? launch_.words : launch_.bytes;
}

void BoxSums::take(std::vector<Outcome>& outcomes, const std::function<void(int)>& wait_for) const {
  const int filters = bank_ ? static_cast<int>(bank_->size()) : 0;
  const int words_per_quantity = launch_.bytes.words_per_quantity;
  int taken = 0;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const int end = taken + static_cast<int>(transport_.tasks()[i].boxes.size);
    outcomes[i].boxes.resize(std::size_t{1} * (end - taken) * filters);
    for (Sums* sums = outcomes[i].boxes.data(); taken < end;) {
      const int part = std::min(kBoxesInPart, end - taken);
      wait_for(taken + part);
      decode_sums({words_.of_frame(taken), kTileQuantities * words_per_quantity,
                   &counts_[std::size_t{1} * taken * filters], 0},
                  words_per_quantity, sums, sums + part * filters);
      sums += part * filters;
      taken += part;
    }
  }
}

}  // namespace residual::cuda
