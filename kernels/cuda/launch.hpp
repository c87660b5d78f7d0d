#pragma once

// What the host passes to a kernel. Both compilers read this file. Its terms are in the glossary
// of docs/architecture.md.

#include <cstddef>
#include <cstdint>

#include "core/analysis.hpp"
#include "core/plane.hpp"
#include "core/tuning.hpp"

namespace residual::cuda {

inline constexpr int kWarp = 32;
inline constexpr int kMaxThreads = 512;
/// Frames are read in aligned chunks of this many bytes.
inline constexpr int kChunkBytes = 16;
/// The GPU's caches fetch this many bytes at once.
inline constexpr int kSectorBytes = 32;
/// A warp filters a strip, a step at a time. A step is eight squares of residuals, side by side.
inline constexpr int kSquareSide = 4;
inline constexpr int kStepRows = kSquareSide;
inline constexpr int kStripColumns = 8 * kSquareSide;
inline constexpr int kLaneResiduals = kStripColumns * kStepRows / kWarp;
/// Samples are multiplied in groups of kStepRows by this many.
inline constexpr int kGroupColumns = 8;
/// The accumulators are sized for patches up to this large.
inline constexpr int kMaxPatchAnchors = 1 << 17;

/// Three-byte pixels use twelve bytes of a chunk.
constexpr int samples_per_chunk(int step) {
  return step == 1 ? kChunkBytes : step == 2 ? kChunkBytes / 2 : kChunkBytes / 4;
}

/// A number to divide by with one multiplication. Exact while dividend * value < 2^31.
struct Divisor {
  int value = 1;
  std::uint32_t reciprocal = 1U << 31;

  static constexpr Divisor of(int value) { return {value, ((1U << 31) + value - 1) / value}; }

  friend constexpr int operator/(int dividend, Divisor divisor) {
    const std::uint32_t twice = 2 * dividend;
    return static_cast<int>(std::uint64_t{twice} * divisor.reciprocal >> 32);
  }
};

/// How one axis of the region is cut: into tiles, and each tile into patches. No patch crosses a
/// tile's edge, so a warp adds to one tile only.
struct Axis {
  int extent = 0;
  Divisor tiles;
  Divisor patches;  ///< In each tile.
  int patch = 0;    ///< Anchors in a full patch.
  int before = 0;   ///< How far the bank's windows reach on each side of an anchor.
  int after = 0;

  constexpr int blocks() const { return tiles.value * patches.value; }
  constexpr int tile(int block) const { return block / patches; }

  constexpr Span anchors(int block) const {
    const int index = tile(block);
    const int tile_end = (index + 1) * extent / tiles;
    const int begin = index * extent / tiles + (block - index * patches.value) * patch;
    return Span{begin, begin + patch}.within({0, tile_end});
  }

  /// The samples that the windows of `anchors` cover.
  constexpr Span samples(Span anchors) const {
    return Span{anchors.begin - before, anchors.end + after}.within({0, extent});
  }
};

/// Where the region's bytes lie in a frame, and how a kernel turns them into samples.
struct Pixels {
  bool in_surface = false;
  std::ptrdiff_t bytes = 0;  ///< From the frame's first pixel to the end of its last.
  std::ptrdiff_t stride = 0;
  int surface_row_bytes = 0;
  int plain_rows = 0;  ///< Rows above this one may be copied to shared memory as they are.

  int left = 0;  ///< The region's first sample in a row.
  int top = 0;   ///< The frame row of the region's first row.
  int row_step = 1;

  int step = 1;
  std::uint32_t selector = 0;     ///< Gathers the sample bytes of two words into one.
  std::uint32_t weights[2] = {};  ///< Steps of 3 and 4: the bytes' 16-bit weights, out of 2^15.
  int shift = 0;
  std::uint32_t mask = 0;  ///< For a pair of 16-bit samples.
};

/// How a block's threads and shared memory are laid over a patch.
struct Layout {
  Axis x;
  Axis y;
  int warps = 0;
  int tiles_across = 1;   ///< A block may take the patches of several tiles that lie side by side.
  int pitch = 0;          ///< Samples from one row to the next in shared memory.
  int line_mask = 0;      ///< One less than the samples in a cache line.
  Divisor chunks;         ///< Loading: threads side by side on a row,
  int rows_per_pass = 0;  ///< and the rows that the block loads at once.
  Divisor segments;       ///< The same two for a thread that takes a segment at a time.
  int segment_rows = 0;
  Divisor tile_warps;  ///< Filtering: the warps share out the tiles.
  int teams = 0;       ///< A tile's warps form teams, which share out the filters.
  Divisor team_warps;  ///< A team's warps share out the strips, laid end to end.
  Divisor strip_rows;  ///< A patch's rows, rounded up to whole steps.
  int rows_per_warp = 0;
  Divisor point_chunks;      ///< For a 1x1 filter, a team's threads that lie side by side on a row,
  int point_rows = 0;        ///< and the rows that they take at once.
  int staggered_blocks = 0;  ///< The first to start, which take turns to load.
  Divisor multiprocessors;
  int turn_cycles = 0;
  int tile_sums = 0;   ///< One for each filter, or two with its change.
  int samples_at = 0;  ///< Byte offsets in shared memory. The programs are at 0.
  int sums_at = 0;
  int counts_at = 0;  ///< These three are only for evidence.
  int mask_at = 0;
  int to_previous = 0;  ///< Samples from one of this frame's to the previous frame's.
  int shared_bytes = 0;

  constexpr int block_columns() const { return x.blocks() / tiles_across; }
};

/// The shape of a filter's taps, four bytes to a word, with zeros all round that let them be read
/// at any shift. Taps of two bytes take two tables.
struct TapTable {
  static constexpr int kRowsAbove = kStepRows - 1;

  /// Columns from a row's start to the anchor. Strips are placed so that the sample under the start
  /// of a kSmallTable row is aligned. Other tables keep that by adding a multiple of 4.
  int before = 0;
  int groups_down = 0;
  int groups_across = 0;

  constexpr int row_words() const { return groups_across * kGroupColumns / 4; }
  constexpr int words() const { return 1 + (kRowsAbove + groups_down * kStepRows) * row_words(); }

  constexpr int index(int byte, int row, int word) const {
    return byte * words() + 1 + (kRowsAbove + row) * row_words() + word;
  }
};

inline constexpr int kSmallSide = 5;
/// Two filters make a pair if one group of samples covers their windows for two rows of anchors.
inline constexpr int kPairRows = 2;
inline constexpr int kMaxPairedSide = kStepRows - kPairRows + 1;
inline constexpr TapTable kSmallTable = {kSmallSide / 2, 2, 1};

/// The routine that applies a filter. Small ones are up to kSmallSide each way, and long taps are
/// those that do not fit a byte. The methods with 32-bit sums come first.
enum class Method : int {
  Point,   ///< Narrow, and 1x1.
  Narrow,  ///< Small, on bytes, and light enough for its squares to be added in 32 bits.
  Small,
  SmallLongTaps,
  Any,
  AnyLongTaps,
};

/// One filter, as a kernel takes it.
struct alignas(kChunkBytes) Program {
  int left = 0;  ///< How far the window reaches from its anchor.
  int right = 0;
  int up = 0;
  int down = 0;
  int filter = 0;  ///< Its place in the bank.
  Method method = Method::AnyLongTaps;
  int max_rows = 0;  ///< The most that a lane can add up in 32 bits before it must widen its sums.
  TapTable table = {};
  int taps_at = 0;  ///< Where the tables start in `Launch::taps`, unless they are in `taps`.
  std::uint32_t taps[2 * kSmallTable.words()] = {};
};

/// What is added up. Twice the sum of the positive residuals is sum + sum_abs, and unlike sum it
/// is never negative. sum_sq is kSquares + 2^32 * kHighSquares.
enum Quantity { kPositive, kAbs, kSquares, kHighSquares };
inline constexpr int kTileQuantities = 3;
inline constexpr std::uint64_t kLowHalf = 0xFFFFFFFF;

/// A block's sums of one filter, in shared memory: each quantity as low + 2^kLimbBits * high.
struct alignas(kChunkBytes) BlockSums {
  static constexpr int kLimbBits = 22;
  static_assert(std::uint64_t{kMaxThreads} << kLimbBits <= UINT32_MAX);
  std::uint32_t limbs[2 * (kHighSquares + 1)];
};

/// A tile's quantity is one 64-bit word. If it could pass 2^48 it is two: its low 32 bits and the
/// rest. Each block adds its share to the low 48 bits of a word, and 1 to the top 16, in one atomic
/// addition. The block that brings that count to the tile's number of patches has the total. It
/// stores the word for the host, with the launch's stamp in place of the count. As each word says
/// for itself that it is complete, neither the blocks nor the host need a fence.
inline constexpr int kValueBits = 48;
inline constexpr std::uint64_t kValueMask = (std::uint64_t{1} << kValueBits) - 1;
inline constexpr int kMaxPatchesPerTile = UINT16_MAX;

inline constexpr int kMaxFramesPerSet = 16;

/// What every kernel that filters patches is given. Its frames differ only in their addresses.
struct Launch {
  Pixels pixels;
  Layout layout;
  int first_block_row = 0;  ///< A frame that arrives in bands takes one launch for each.
  int filters = 0;
  int pairs = 0;  ///< The programs start with pairs of narrow ones that have the same window.
  const Program* programs = nullptr;
  const std::uint32_t* taps = nullptr;
  std::uint64_t frames[kMaxFramesPerSet] = {};  ///< Each one's first byte, or its surface.
};

/// Where a launch adds up its frames' words, and hands them over.
struct Words {
  std::uint64_t* totals = nullptr;   ///< Device memory, all 0 before and after a launch.
  std::uint64_t* results = nullptr;  ///< Mapped memory.
  int per_frame = 0;
  std::uint16_t stamp = 0;
};

struct SumsLaunch : Launch {
  Words sums;  ///< [frame][tile][filter][this frame, change][quantity][word]
  int words_per_quantity = 0;
  /// Of all a block's tiles. Reading it while the patch loads brings the rest of these parameters
  /// into the cache, which saves 0.2 us at the end.
  int block_sums = 0;
};

/// Masks and histories are kept in segments of samples, which are aligned as a frame's chunks are.
inline constexpr int kSegment = kChunkBytes;
/// A segment's word of mask bits starts this many samples early, as a strip may, and runs on into
/// the next segment.
inline constexpr int kMaskLead = kSmallTable.before;

/// What a block counts in shared memory, after the bins. The first four are for 16-bit samples.
enum Count { kDark = Histogram::kBins, kBright, kGreatest, kLeastInverted, kMasked, kCounts };
/// A frame's first word of evidence says that its thumbnail is whole, and holds its two extremes.
/// With a histogram, a word follows for each count before kGreatest.
inline constexpr int kFirstCountWord = 1;

struct EvidenceLaunch : SumsLaunch {
  Words evidence;
  int blocks_per_frame = 0;
  int row_segments = 0;  ///< In a row of the region.

  const std::uint32_t* mask = nullptr;  ///< Null if nothing is ignored.

  bool compares = false;
  const std::uint8_t* previous[kMaxFramesPerSet] = {};
  std::uint8_t* next[kMaxFramesPerSet] = {};  ///< Null unless the frame is to be kept.

  bool counts = false;
  int depth = 0;
  Levels levels;
  std::uint32_t* extremes = nullptr;  ///< Two for each frame, 0 before and after a launch.

  Divisor cell_columns;
  Divisor cell_rows;
  std::uint64_t* cell_totals = nullptr;  ///< Of the cells that several blocks share. Likewise 0.
  std::uint16_t* thumbnails = nullptr;   ///< Mapped memory, or null if they are not wanted.
};

inline constexpr int kMaxSetsPerLaunch = 4;

/// Several sets of frames, each with what its own launch would have been given.
struct MixedLaunch {
  int first_frames[kMaxSetsPerLaunch] = {};  ///< Along the grid's depth. Past it for an unused set.
  EvidenceLaunch sets[kMaxSetsPerLaunch];
};
static_assert(sizeof(MixedLaunch) <= 4096, "that is all that every driver takes as parameters");

/// A frame that has boxes.
struct alignas(kChunkBytes) BoxedFrame {
  Pixels pixels;  ///< For a region at the frame's corner.
  std::uint64_t address = 0;
  const std::uint32_t* mask = nullptr;  ///< Null if nothing is ignored.
  int mask_pitch = 0;
  bool has_words = false;
};

/// One block's part of a box.
struct alignas(kChunkBytes) BoxJob {
  std::uint16_t x, y, width, height;     ///< Of the box, in samples.
  std::uint16_t first_patch, end_patch;  ///< Counted row by row. There are none in a spare job.
  std::uint16_t box;                     ///< Its place in the batch.
};

/// Some jobs in one frame, in mapped memory. A block finds its page by its own number, and so waits
/// for the bus only once.
struct BoxPage {
  BoxedFrame frame;
  BoxJob jobs[tuning::kJobsInPage];
};

struct BoxesLaunch {
  /// For each size of sample, a launch for the largest box. Its words have a "frame" for each box.
  SumsLaunch bytes;
  SumsLaunch words;
  const BoxPage* pages = nullptr;
  int page_at = 0;  ///< In shared memory.
};

struct MatrixLaunch : Launch {
  std::int32_t* matrix = nullptr;
};

}  // namespace residual::cuda
