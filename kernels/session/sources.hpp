#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "core/backend.hpp"

namespace residual {

/// Tells one camera's frames from another's.
using SourceId = std::uint32_t;

/// What a session remembers of each source: its masks and its previous frame.
class Sources {
 public:
  /// Gives a task of Pass::Sums its source's masks and history, as far as the analysis calls for
  /// them. `backend` is to run the task.
  void equip(Task& task, SourceId id, const Analysis& analysis, Backend& backend);

  /// The source's next frame is compared with nothing, and its memory is given back.
  void forget(SourceId id) { sources_.erase(id); }
  void forget_all() { sources_.clear(); }

 private:
  struct Source {
    std::shared_ptr<const Mask> mask;
    std::shared_ptr<const Mask> box_mask;
    std::shared_ptr<History> history;

    // What the frame in `history` was like, and who has it.
    Rect frame;
    Plane plane;
    Levels levels;
    const Backend* backend = nullptr;
  };

  void renew(std::shared_ptr<const Mask>& mask, const Analysis& analysis, const FrameView& frame,
             const Plane& plane) const;

  std::map<SourceId, Source> sources_;
};

}  // namespace residual
