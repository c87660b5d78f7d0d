#include "cuda/evidence.hpp"

#include "core/histogram.hpp"
#include "cuda/history.hpp"

namespace residual::cuda {

void EvidenceResults::expect(const Context& context, Transport& transport, Uploads& uploads,
                             const FrameSet& set, const Analysis& analysis,
                             EvidenceLaunch& launch) {
  const Task& task = transport.tasks()[set.tasks.front()];
  const Plane& plane = task.plane;
  const int frames = set.size;
  CUstream stream = transport.stream();
  wanted_ = analysis.wants_evidence();
  counts_ = analysis.extras.histogram;
  cells_ = analysis.extras.thumbnail ? Thumbnail::cells_for(plane.region) : Grid{0, 0};
  mask_ = task.mask;
  if (!wanted_) return;

  const Layout& layout = launch.layout;
  launch.evidence =
      words_.expect(context, stream, frames, kFirstCountWord + (counts_ ? kGreatest : 0));
  launch.blocks_per_frame = layout.block_columns() * layout.y.blocks();
  launch.row_segments = count_segments(plane.region);
  launch.mask = uploads.words_of(stream, mask_);

  launch.compares = task.has_previous;
  for (int i = 0; i < frames && task.history; ++i) {
    History& history = *transport.tasks()[set.tasks[i]].history;
    const auto planes = static_cast<DeviceHistory&>(history).advance(transport, plane);
    launch.previous[i] = planes.previous;
    launch.next[i] = planes.next;
  }

  deep_ = bytes_per_sample(plane.sampling) == 2;
  if (counts_ && deep_) extremes_.reserve(context, stream, 2 * sizeof(std::uint32_t) * frames);
  launch.counts = counts_;
  launch.depth = plane.sampling.depth;
  launch.levels = levels_ = task.levels;
  launch.extremes = extremes_.as<std::uint32_t>();

  if (cells_.tiles() > 0) expect_thumbnails(context, stream, frames, launch);
}

void EvidenceResults::expect_thumbnails(const Context& context, CUstream stream, int frames,
                                        EvidenceLaunch& launch) {
  const std::size_t cells = std::size_t{1} * frames * cells_.tiles();
  cell_totals_.reserve(context, stream, cells * sizeof(std::uint64_t));
  if (thumbnails_.reserve(context, stream, cells * sizeof(std::uint16_t))) {
    thumbnails_on_device_ = static_cast<std::uint16_t*>(mapped_address(thumbnails_.as<void>()));
  }
  launch.cell_columns = Divisor::of(cells_.cols);
  launch.cell_rows = Divisor::of(cells_.rows);
  launch.cell_totals = cell_totals_.as<std::uint64_t>();
  launch.thumbnails = thumbnails_on_device_;
}

void EvidenceResults::take_thumbnail(int frame, Thumbnail& thumbnail) const {
  const std::uint16_t* means = thumbnails_.as<std::uint16_t>() + frame * cells_.tiles();
  thumbnail.cells = cells_;
  thumbnail.means.assign(means, means + cells_.tiles());
}

void EvidenceResults::take_rest(int frame, Evidence& evidence) const {
  evidence.mask = mask_;
  if (!counts_) return evidence.histogram.reset();
  const std::uint64_t* words = words_.of_frame(frame);
  const auto count = [&](int which) {
    return static_cast<std::uint32_t>(words[kFirstCountWord + which]);
  };
  Histogram& histogram = evidence.histogram.emplace();
  for (int bin = 0; bin < Histogram::kBins; ++bin) histogram.bins[bin] = count(bin);
  if (!deep_) return complete_from_bins(histogram, levels_);
  histogram.dark = count(kDark);
  histogram.bright = count(kBright);
  histogram.max = static_cast<std::uint16_t>(words[0]);
  histogram.min = UINT16_MAX - static_cast<std::uint16_t>(words[0] >> 16);
  complete_count(histogram);
}

}  // namespace residual::cuda
