// Pass::Sums on the CPU.

#include <algorithm>
#include <optional>
#include <utility>

#include "cpu/backend.hpp"
#include "cpu/patches.hpp"
#include "cpu/program.hpp"
#include "cpu/row_reader.hpp"

namespace residual::cpu {
namespace {

Rect moved(const Rect& area, int right, int down) {
  return {area.x + right, area.y + down, area.width, area.height};
}

/// The area to prefetch. It covers the next patch, which a tile's edge may cut shorter.
Rect next_patch(const Rect& patch, int patch_width, int region_width) {
  const int right = patch.x + patch.width;
  if (right < region_width) return {right, patch.y, patch_width, patch.height};
  return {0, patch.y + patch.height, patch_width, kPatchRows};
}

/// The filters of a bank that share a kernel, and so a stage.
struct Group {
  struct Member {
    std::size_t index;  ///< In the bank.
    Program program = {};
    Program negated = {};
  };

  const Kernel* kernel;
  std::vector<Member> members = {};
  int rows = 0;  ///< Of the largest window among the members.
  int cols = 0;

  /// The samples under the windows of `anchors`.
  Rect covering(const Rect& anchors) const {
    return {anchors.x - (cols - 1) / 2, anchors.y - (rows - 1) / 2, anchors.width + cols - 1,
            anchors.height + rows - 1};
  }
};

std::vector<Group> group_filters(const InstructionSet& instruction_set, const Bank& bank,
                                 int max_sample, bool temporal) {
  std::vector<Group> groups;
  for (const Kernel& kernel : instruction_set.kernels) {
    Group group = {&kernel};
    for (std::size_t index = 0; index < bank.size(); ++index) {
      const Filter& filter = bank.filters()[index];
      const std::int64_t peak = peak_of(filter, max_sample, temporal);
      if (&choose_kernel(instruction_set, filter, max_sample, peak) != &kernel) continue;
      group.members.push_back({index});
      compile(filter, peak, kernel, group.members.back().program);
      compile(filter, peak, kernel, group.members.back().negated, -1);
      group.rows = std::max(group.rows, filter.rows());
      group.cols = std::max(group.cols, filter.cols());
    }
    if (!group.members.empty()) groups.push_back(std::move(group));
  }
  return groups;
}

void clear(std::vector<FilterSums>& sums, std::size_t filters, const Grid& grid) {
  sums.resize(filters);
  for (FilterSums& filter : sums) {
    filter.total = {};
    filter.tiles.assign(grid.tiles(), {});
  }
}

void add_up_tiles(std::vector<FilterSums>& sums, const Mask* mask) {
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const std::uint32_t* left = mask != nullptr ? mask->residuals_left(i) : nullptr;
    for (Sums& tile : sums[i].tiles) {
      if (left != nullptr) tile.count = *left++;
      sums[i].total += tile;
    }
  }
}

/// It filters in start(), so a caller's time is spent where the frame is submitted.
class SumsPass final : public Worker {
 public:
  explicit SumsPass(InstructionSet instruction_set)
      : instruction_set_(std::move(instruction_set)), rows_(instruction_set_.decode_row) {}

  void start(const Tasks& tasks, const Analysis& analysis) override {
    outcomes_.resize(tasks.size());
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      outcome_ = &outcomes_[i];
      sum_frame(tasks[i], analysis);
      sum_boxes(tasks[i], outcomes_[i].boxes);
    }
  }

  void finish(std::vector<Outcome>& outcomes, std::chrono::nanoseconds /*spin*/) override {
    outcomes.resize(outcomes_.size());
    for (std::size_t i = 0; i < outcomes_.size(); ++i) {
      outcomes[i].sums = outcomes_[i].sums;
      std::swap(outcomes[i].evidence, outcomes_[i].evidence);
      outcomes[i].boxes = outcomes_[i].boxes;
      outcomes[i].copied_bytes = 0;
    }
  }

 private:
  void sum_frame(const Task& task, const Analysis& analysis) {
    require_host_memory(task.frame);
    const Samples samples(task.frame, task.plane);
    const Grid& grid = analysis.request.grid;
    prepare(task, analysis);
    rows_.start(task, analysis.extras, outcome_->evidence);
    for (int row = 0; row < grid.rows; ++row) {
      for_each_part(tile_anchors(samples.region().height, grid.rows, row), kPatchRows,
                    [&](Span band) {
                      sum_band(samples, grid, row, band);
                      // The next band's windows still need the rows just above it.
                      rows_.read_to(band.end - kMaxFilterSide / 2);
                    });
    }
    rows_.finish();
    add_up_tiles(outcome_->sums, mask_);
    add_up_tiles(outcome_->evidence.changes, mask_);
  }

  /// Each box is filtered as a region of one tile.
  void sum_boxes(const Task& task, std::vector<Sums>& sums) {
    sums.clear();
    box_counts_.clear();
    task.boxes.count_residuals(*bank_, box_counts_);
    outcome_ = &box_outcome_;
    previous_ = nullptr;
    mask_ = task.boxes.mask.get();
    Plane plane = task.plane;
    for (const Rect& box : task.boxes) {
      plane.region = in_mask_ = box;
      const Samples samples(task.frame, plane);
      clear(outcome_->sums, bank_->size(), {});
      for_each_part({0, box.height}, kPatchRows,
                    [&](Span band) { sum_band(samples, {}, 0, band); });
      for (FilterSums& filter : outcome_->sums) {
        filter.tiles.front().count = box_counts_[sums.size()];
        sums.push_back(filter.tiles.front());
      }
    }
  }

  /// Compiles the bank unless it is the last frame's, and clears the sums.
  void prepare(const Task& task, const Analysis& analysis) {
    const Bank& bank = analysis.request.bank;
    const std::pair range(task.plane.sampling.max_sample(), analysis.extras.temporal);
    if (!bank_ || !bank_->is(bank) || range != range_) {
      groups_ = group_filters(instruction_set_, bank, range.first, range.second);
      bank_ = bank;
      range_ = range;
    }
    auto* history = static_cast<HostHistory*>(task.history.get());
    if (history != nullptr) history->make_room(task.plane);
    previous_ = task.has_previous ? history : nullptr;
    mask_ = task.mask.get();
    in_mask_ = {};
    outcome_->evidence.mask = task.mask;
    clear(outcome_->sums, bank.size(), analysis.request.grid);
    clear(outcome_->evidence.changes, task.has_previous ? bank.size() : 0, analysis.request.grid);
  }

  /// Adds a band of anchor rows, which lies in one row of tiles.
  void sum_band(const Samples& samples, const Grid& grid, int row, Span band) {
    for (const Group& group : groups_) {
      for (int col = 0; col < grid.cols; ++col) {
        for_each_part(tile_anchors(samples.region().width, grid.cols, col),
                      group.kernel->patch_width(), [&](Span across) {
                        const Rect anchors = {across.begin, band.begin, across.size(), band.size()};
                        sum_patch(samples, group, anchors, row * grid.cols + col);
                      });
      }
    }
  }

  void sum_patch(const Samples& samples, const Group& group, const Rect& anchors, int tile) {
    const int ignored = mask_ != nullptr ? mask_->count(moved(anchors, in_mask_.x, in_mask_.y)) : 0;
    if (ignored == anchors.width * anchors.height) return;
    const Kernel& kernel = *group.kernel;
    const Rect staged = samples.inside(group.covering(anchors));
    const Rect next = samples.inside(
        group.covering(next_patch(anchors, kernel.patch_width(), samples.region().width)));
    kernel.stage(samples.pixels(staged), stage_);
    Prefetcher upcoming(samples.pixels(next));
    if (previous_ != nullptr) kernel.stage(previous_->pixels(staged), previous_stage_);
    Prefetcher upcoming_previous(previous_ != nullptr ? previous_->pixels(next) : Pixels{});

    for (const auto& [index, program, negated] : group.members) {
      const Filter& filter = bank_->filters()[index];
      const Rect windows = intersect(moved(anchors, -filter.anchor_col(), -filter.anchor_row()),
                                     residual_extent(samples.region(), filter));
      if (windows.empty()) continue;
      const Rect in_stage = moved(windows, -staged.x, -staged.y);
      if (previous_ == nullptr && ignored == 0) {
        outcome_->sums[index].tiles[tile] += kernel.sum(stage_, program, in_stage, upcoming);
        continue;
      }
      const Previous previous = {previous_stage_, negated, upcoming_previous};
      const SumsAndChange both = kernel.compare(
          stage_, program, in_stage, upcoming, previous_ != nullptr ? &previous : nullptr,
          {ignored > 0 ? mask_ : nullptr, in_mask_.x + windows.x + filter.anchor_col(),
           in_mask_.y + windows.y + filter.anchor_row()});
      outcome_->sums[index].tiles[tile] += both.sums;
      if (previous_ != nullptr) outcome_->evidence.changes[index].tiles[tile] += both.change;
    }
  }

  Stage stage_;
  Stage previous_stage_;
  const InstructionSet instruction_set_;
  RowReader rows_;
  std::optional<Bank> bank_;    ///< With `range_`, what `groups_` was compiled for.
  std::pair<int, bool> range_;  ///< The largest sample, and whether changes must fit too.
  std::vector<Group> groups_;
  std::vector<Outcome> outcomes_;
  Outcome box_outcome_;
  std::vector<std::uint32_t> box_counts_;

  // For the region or box being filtered. `previous_` and `mask_` may be null.
  Outcome* outcome_ = nullptr;
  HostHistory* previous_ = nullptr;
  const Mask* mask_ = nullptr;
  Rect in_mask_;  ///< Its corner is that of the samples being filtered.
};

}  // namespace

std::unique_ptr<Worker> make_sums_pass(InstructionSet instruction_set) {
  return std::make_unique<SumsPass>(std::move(instruction_set));
}

}  // namespace residual::cpu
