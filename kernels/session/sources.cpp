#include "session/sources.hpp"

#include "core/mask.hpp"

namespace residual {

void Sources::equip(Task& task, SourceId id, const Analysis& analysis, Backend& backend) {
  if (!analysis.ignore && !analysis.extras.temporal) return forget(id);
  Source& source = sources_[id];
  renew(source.mask, analysis, task.frame, task.plane);
  task.mask = source.mask;
  if (task.boxes.size > 0) {
    renew(source.box_mask, analysis, task.frame, select_plane(task.frame, std::nullopt));
    task.boxes.mask = source.box_mask;
  }
  if (!analysis.extras.temporal) return source.history.reset();

  const Rect frame = {0, 0, task.frame.width, task.frame.height};
  task.has_previous = source.history && source.backend == &backend && source.frame == frame &&
                      source.plane.region == task.plane.region &&
                      source.plane.sampling == task.plane.sampling && source.levels == task.levels;
  if (!task.has_previous) {
    source = {source.mask, source.box_mask, backend.make_history(), frame, task.plane,
              task.levels, &backend};
  }
  task.history = source.history;
}

/// Makes `mask` the one for such a frame. Sources of one size share it.
void Sources::renew(std::shared_ptr<const Mask>& mask, const Analysis& analysis,
                    const FrameView& frame, const Plane& plane) const {
  if (!analysis.ignore) return mask.reset();
  const auto take = [&](const std::shared_ptr<const Mask>& known) {
    const bool suits = known && known->is_for(analysis, frame, plane);
    if (suits) mask = known;
    return suits;
  };
  if (take(mask)) return;
  for (const auto& [id, source] : sources_) {
    if (take(source.mask) || take(source.box_mask)) return;
  }
  mask = std::make_shared<Mask>(analysis, frame, plane);
}

}  // namespace residual
