// The kernel is in device/boxes.cuh.

#include "cuda/box_sums.hpp"

#include <algorithm>

#include "cuda/cutting.hpp"
#include "cuda/history.hpp"
#include "cuda/plan.hpp"
#include "cuda/results.hpp"

namespace residual::cuda {
namespace {

int patches_in(const Rect& box, const Layout& layout) {
  return count_patches(box.width, layout.x.patch) * count_patches(box.height, layout.y.patch);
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

  if (!bank_ || !bank_->is(bank)) plan(bank);
  const int jobs = write_jobs(divide_up(expect(bank), tuning::kBoxJobs));
  void* arguments[] = {&launch_};
  RESIDUAL_CUDA(cuLaunchKernel, kernel_, jobs, 1, 1, launch_.bytes.layout.warps * kWarp, 1, 1,
                launch_.job_at + sizeof(BoxJob), transport_.stream(), arguments, nullptr);

  counts_.clear();
  for (const Task& task : tasks) task.boxes.count_residuals(bank, counts_);
}

/// Takes all the memory that any batch can need, as the number of boxes is always changing.
void BoxSums::plan(const Bank& bank) {
  if (kernel_ == nullptr) kernel_ = gpu_.kernel("residual_boxes");
  if (jobs_.reserve(gpu_.context, transport_.stream(),
                    (kMaxBoxes + tuning::kBoxJobs) * sizeof(BoxJob))) {
    launch_.jobs = static_cast<const BoxJob*>(mapped_address(jobs_.as<void>()));
  }
  words_.reserve(gpu_.context, transport_.stream(), kMaxBoxes * bank.size() * kTileQuantities * 2);
  counts_.reserve(kMaxBoxes * bank.size());

  launch_.bytes.layout = plan_box_layout(bank, Encoding::Byte, gpu_.info, gpu_.sizes.boxes);
  launch_.words.layout = plan_box_layout(bank, Encoding::Word, gpu_.info, gpu_.sizes.boxes);
  launch_.job_at = std::max(launch_.bytes.layout.shared_bytes, launch_.words.layout.shared_bytes);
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
    int& max_sample = &kind == &launch_.words ? max_word : max_byte;
    if (task.boxes.size > 0) max_sample = std::max(max_sample, task.plane.sampling.max_sample());
    for (const Rect& box : task.boxes) {
      patches += patches_in(box, kind.layout);
      largest_area = std::max(largest_area, box.width * box.height);
    }
  }
  const auto give_programs = [&](SumsLaunch& kind, bool words, int max_sample) {
    return max_sample == 0 ? 0
                           : uploads_.give_programs(kind, bank, {Pass::Sums, words, max_sample});
  };
  const std::int64_t peak = std::max(give_programs(launch_.bytes, false, max_byte),
                                     give_programs(launch_.words, true, max_word));
  const int filters = static_cast<int>(bank.size());
  const int words_per_quantity = count_words_per_quantity(largest_area, peak);
  const Words sums = words_.expect(gpu_.context, transport_.stream(), boxes_,
                                   filters * kTileQuantities * words_per_quantity);
  for (SumsLaunch* kind : {&launch_.bytes, &launch_.words}) {
    kind->sums = sums;
    kind->words_per_quantity = words_per_quantity;
    kind->block_sums = filters;
  }
  return patches;
}

/// Returns how many there are.
int BoxSums::write_jobs(int patches_per_job) {
  auto* next = jobs_.as<BoxJob>();
  BoxJob job;
  for (const Task& task : transport_.tasks()) {
    if (task.boxes.size == 0) continue;
    const Plane& plane = task.plane;
    const SumsLaunch& kind = kind_for(task);
    const std::uint32_t* mask = uploads_.words_of(task.boxes.mask);
    job.pixels = plan_pixels(task.frame, plane);
    job.frame = address_of(task.frame);
    job.has_words = &kind == &launch_.words;
    job.mask_pitch = mask != nullptr ? count_segments(task.boxes.mask->region()) : 0;
    for (const Rect& box : task.boxes) {
      const int patches = patches_in(box, kind.layout);
      for (int first = 0; first < patches; first += patches_per_job) {
        BoxJob& own = *next++ = job;
        own.pixels.left = box.x;
        own.pixels.top = plane.first_row + box.y * plane.row_step;
        own.width = box.width;
        own.height = box.height;
        own.patches = Span{first, first + patches_per_job}.within({0, patches});
        if (mask != nullptr) own.mask = mask + box.y * job.mask_pitch + box.x / kSegment;
      }
      ++job.box;
    }
  }
  return static_cast<int>(next - jobs_.as<BoxJob>());
}

SumsLaunch& BoxSums::kind_for(const Task& task) {
  return bytes_per_sample(task.plane.sampling) == 2 ? launch_.words : launch_.bytes;
}

void BoxSums::take(std::vector<Outcome>& outcomes) const {
  int box = 0;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const std::size_t boxes = transport_.tasks()[i].boxes.size;
    std::vector<Sums>& sums = outcomes[i].boxes;
    sums.resize(boxes == 0 ? 0 : boxes * bank_->size());
    if (boxes == 0) continue;
    const int words_per_quantity = launch_.bytes.words_per_quantity;
    decode_sums({words_.of_frame(box), kTileQuantities * words_per_quantity,
                 &counts_[box * bank_->size()], 0},
                words_per_quantity, sums.data(), sums.data() + sums.size());
    box += static_cast<int>(boxes);
  }
}

}  // namespace residual::cuda
