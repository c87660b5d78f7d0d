#include "cuda/plan.hpp"

#include <algorithm>
#include <utility>

#include "cuda/cutting.hpp"
#include "residual/limits.hpp"

namespace residual::cuda {
namespace {

/// Rows an odd number of times this far apart put a step's samples in different banks.
constexpr int kBankSpread = 32;
/// Strips and groups overhang the samples that count by at most this many rows and samples.
constexpr int kOverhangRows = 2 * kStepRows - 1;
constexpr int kOverhangSamples = kStripColumns + 2 * kGroupColumns;
/// Tiles side by side stop short of filling shared memory with their sums.
constexpr int kMaxBlockSums = 128;

Axis uncut_axis(int extent, int tiles, const Bank& bank, int (Filter::*taps)() const) {
  int longest = 1;
  for (const Filter& filter : bank.filters()) longest = std::max(longest, (filter.*taps)());
  return {extent, Divisor::of(tiles), {}, 0, (longest - 1) / 2, longest / 2};
}

/// Each filter costs a warp about ten steps to start and finish, so with many filters it pays for a
/// warp to take fewer filters over more of the patch. Teams take the filters in turn.
int count_teams(int warps, int filters) {
  constexpr int kFewestFiltersPerTeam = 3;
  int teams = 1;
  while (warps % (2 * teams) == 0 && filters >= 2 * teams * kFewestFiltersPerTeam) teams *= 2;
  return teams;
}

/// Sets the width of a row in shared memory, and of the threads that take its segments.
void plan_rows(Layout& layout, int sample_bytes) {
  const int loaded = loaded_width(layout);
  layout.pitch = (divide_up(loaded * sample_bytes, kBankSpread) | 1) * kBankSpread / sample_bytes;
  layout.segments = Divisor::of(loaded / kSegment);
  layout.segment_rows = layout.warps * kWarp / layout.segments.value;
}

/// The most tiles, up to `most`, that fit in `width` and divide a row of them evenly.
int count_tiles_across(const Axis& x, int width, int most) {
  if (x.patches.value > 1) return 1;
  int tiles = std::clamp(width / x.patch, 1, most);
  while (x.tiles.value % tiles != 0) --tiles;
  return tiles;
}

std::int64_t samples_in_frame(const Workload& work) {
  return std::int64_t{work.plane.region.width} * work.plane.region.height;
}

std::int64_t samples_in_launch(const Workload& work) {
  return work.mixed_samples > 0 ? work.mixed_samples : samples_in_frame(work) * work.frames;
}

/// The height of patch that gives every multiprocessor its blocks, and every warp its rows.
int wanted_rows(const Layout& layout, const Workload& work, const DeviceInfo& device,
                const tuning::Patches& sizes) {
  const auto blocks = static_cast<int>(samples_in_frame(work) * device.multiprocessors *
                                       sizes.blocks_per_multiprocessor /
                                       std::max<std::int64_t>(1, samples_in_launch(work)));
  const int strips = count_strips(layout.x) * layout.tiles_across;
  return std::clamp(divide_up(layout.y.extent, std::max(1, blocks / layout.block_columns())),
                    sizes.warps * sizes.min_rows_per_warp / strips,
                    sizes.warps * sizes.max_rows_per_warp / strips);
}

/// Places all that a block keeps in shared memory, for patches of `rows`. The overhang of the
/// frame's samples may run into the previous frame's.
void plan_shared_memory(Layout& layout, const Workload& work, int rows) {
  const int sample_bytes = bytes_per_sample(work.plane.sampling);
  const int pitch_bytes = layout.pitch * sample_bytes;
  const int plane_bytes = (layout.y.before + rows + layout.y.after) * pitch_bytes;
  const int margin = kOverhangSamples * sample_bytes;
  int end = static_cast<int>(work.bank.size() * sizeof(Program));
  const auto take = [&](bool needed, std::size_t bytes) {
    return std::exchange(end, end + (needed ? round_up(static_cast<int>(bytes), kChunkBytes) : 0));
  };
  layout.sums_at = take(true, layout.tiles_across * layout.tile_sums * sizeof(BlockSums));
  layout.counts_at = take(work.evidence, kCounts * sizeof(std::uint32_t));
  layout.mask_at = take(work.masked, rows * layout.segments.value * sizeof(std::uint32_t));
  layout.samples_at = round_up(end + margin, kSectorBytes);
  layout.to_previous = plane_bytes / sample_bytes;
  // A patch may start a chunk into its first sector.
  layout.shared_bytes = layout.samples_at + kChunkBytes + (work.compares ? 2 : 1) * plane_bytes +
                        kOverhangRows * pitch_bytes + margin;
}

/// What one more row of 16 samples takes there.
int bytes_per_segment(const Workload& work) {
  return kSegment * bytes_per_sample(work.plane.sampling) * (work.compares ? 2 : 1) +
         (work.masked ? static_cast<int>(sizeof(std::uint32_t)) : 0);
}

}  // namespace

const tuning::Patches& choose_patches(const Workload& work, const FrameView& frame,
                                      const DeviceInfo& device, const tuning::Gpu& sizes) {
  if (frame.memory == Memory::Mapped && !device.integrated) return sizes.over_pcie;
  const std::int64_t samples = samples_in_launch(work);
  // The sets of one launch must have equally many warps, which rules out some shapes.
  const bool mixed = work.mixed_samples > 0;
  const bool small = !mixed && samples / device.multiprocessors <= sizes.small_frame_samples &&
                     work.grid.tiles() * work.frames <= device.multiprocessors;
  if (work.evidence) return small ? sizes.small_evidence : sizes.usual_evidence;
  if (small) return sizes.small_frame;
  const Sampling& sampling = work.plane.sampling;
  if (!mixed && sampling.step == 4 && bytes_per_sample(sampling) == 2)
    return sizes.usual_packed_words;
  if (sampling.step > 1 || !is_aligned(frame)) return sizes.usual_packed;
  if (!mixed && work.frames == 1) return sizes.usual;
  return samples / device.multiprocessors <= sizes.small_batch_samples ? sizes.small_batch
                                                                       : sizes.batch;
}

Layout plan_layout(const Workload& work, const DeviceInfo& device, const tuning::Patches& sizes) {
  const Rect& region = work.plane.region;
  const auto filters = static_cast<int>(work.bank.size());
  Layout layout;
  Axis& x = layout.x = uncut_axis(region.width, work.grid.cols, work.bank, &Filter::cols);
  Axis& y = layout.y = uncut_axis(region.height, work.grid.rows, work.bank, &Filter::rows);
  // A block keeps and counts every segment that starts among its anchors.
  if (work.evidence) x.after = kSegment - 1;
  layout.tile_sums = filters * (work.compares ? 2 : 1);

  // A patch may start anywhere in its first chunk.
  const int chunk = samples_per_chunk(work.plane.sampling.step);
  const int line = sizes.line_bytes / kChunkBytes * chunk;
  const auto loadable = [&](int warps) {
    return warps * kWarp * chunk - 2 * kChunkBytes - x.before - x.after - 2 * line;
  };
  const int shared_bytes = std::min(sizes.max_shared_bytes, device.shared_bytes_per_block);
  const int storable = shared_bytes * kSegment / bytes_per_segment(work) / tuning::kRoomForRows;
  const int widest = std::min(storable, sizes.strips * kStripColumns - kStripSlack);
  cut(x, std::min(widest, loadable(sizes.warps)));

  // The tiles of a block have equal numbers of warps, which may leave up to half of them over.
  layout.tiles_across = count_tiles_across(
      x, std::min(widest, loadable(sizes.warps / 2 + 1)),
      std::min({sizes.tiles, sizes.warps, divide_up(kMaxBlockSums, layout.tile_sums)}));
  layout.tile_warps = Divisor::of(sizes.warps / layout.tiles_across);
  layout.warps = layout.tile_warps.value * layout.tiles_across;
  plan_loads(layout, chunk, line);
  plan_rows(layout, bytes_per_sample(work.plane.sampling));

  plan_shared_memory(layout, work, 0);
  const int storable_rows = (shared_bytes - layout.shared_bytes - kSectorBytes) /
                            (layout.pitch / kSegment * bytes_per_segment(work));
  cut(y, std::max(1, std::min({wanted_rows(layout, work, device, sizes), storable_rows,
                               kMaxPatchAnchors / x.patch})));
  plan_shared_memory(layout, work, y.patch);
  layout.teams = count_teams(layout.tile_warps.value, filters);
  layout.team_warps = Divisor::of(layout.tile_warps.value / layout.teams);
  plan_runs(layout);
  layout.multiprocessors = Divisor::of(device.multiprocessors);
  layout.staggered_blocks =
      device.multiprocessors *
      std::min(sizes.staggered, device.shared_bytes_per_block / layout.shared_bytes);
  layout.turn_cycles = loaded_width(layout) * y.patch / sizes.bytes_per_cycle;

  if (layout.shared_bytes <= device.shared_bytes_per_block &&
      x.patches.value * y.patches.value <= kMaxPatchesPerTile) {
    return layout;
  }
  if (shared_bytes == device.shared_bytes_per_block) {
    throw Error(device.name + " has too little shared memory for this frame and these filters");
  }
  // A huge tile has too many patches if a large bank leaves them little room.
  tuning::Patches roomier = sizes;
  roomier.max_shared_bytes *= 2;
  return plan_layout(work, device, roomier);
}

Layout plan_box_layout(const Bank& bank, Encoding encoding, const DeviceInfo& device,
                       const tuning::Patches& sizes) {
  Plane largest = {{}, 0, 1, {0, 0, kMaxFrameSide, kMaxFrameSide}};
  largest.sampling.encoding = encoding;
  largest.sampling.step = 4;  // Such pixels need the most threads to load a row.
  return plan_layout({largest, bank, {}}, device, sizes);
}

std::uint64_t address_of(const FrameView& frame) {
  return frame.memory == Memory::Surface ? frame.surface
                                         : reinterpret_cast<std::uintptr_t>(frame.data);
}

Pixels plan_pixels(const FrameView& frame, const Plane& plane) {
  const Sampling& sampling = plane.sampling;
  const auto bytes_in_row = static_cast<int>(row_bytes(sampling, frame.width));
  Pixels pixels;
  if (frame.memory == Memory::Surface) {
    pixels.in_surface = true;
    pixels.surface_row_bytes = bytes_in_row;
  } else {
    pixels.bytes = (frame.height - 1) * frame.stride + bytes_in_row;
    pixels.stride = frame.stride;
    // Asynchronous copies fetch uncached memory in small pieces, at a third of the speed.
    const bool plain =
        sampling.step == 1 || (sampling.step == 2 && sampling.max_sample() == UINT16_MAX);
    if (plain && is_aligned(frame) && is_cached(frame.memory)) {
      pixels.plain_rows = frame.height - (bytes_in_row % kChunkBytes != 0 ? 1 : 0);
    }
  }
  pixels.left = plane.region.x;
  pixels.top = plane.first_row + plane.region.y * plane.row_step;
  pixels.row_step = plane.row_step;

  pixels.step = sampling.step;
  pixels.shift = sampling.shift;
  pixels.mask = 0x10001U * sampling.max_sample();
  pixels.selector =
      (sampling.encoding == Encoding::Word ? 0x5410 : 0x6420) + 0x1111 * sampling.offset;
  const auto weigh = [&](int byte, std::uint32_t weight) {
    pixels.weights[byte / 2] += weight << 16 * (byte % 2);
  };
  if (sampling.encoding == Encoding::Rgb) {
    for (int colour = 0; colour < 3; ++colour) weigh(sampling.rgb[colour], kLumaWeights[colour]);
  } else {
    weigh(sampling.offset, 1 << kLumaShift);
  }
  return pixels;
}

}  // namespace residual::cuda
