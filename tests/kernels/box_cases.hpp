#pragma once

// Seeded batches with boxes, which every back end and route is held to.

#include <climits>
#include <deque>

#include "kernels/sequences.hpp"

namespace residual::test {

/// Most lie partly or wholly in the picture. Some are empty, inside out, far away or huge.
inline std::vector<Rect> random_boxes(std::mt19937& random, const Picture& picture) {
  const auto number = [&](int side) {
    if (random() % 12 == 0) return std::array{INT_MIN, -1, 0, 1, 2, INT_MAX}[random() % 6];
    return static_cast<int>(random() % (side + side / 4 + 1)) - side / 8;
  };
  std::vector<Rect> boxes(random() % 6);
  for (Rect& box : boxes) {
    box = {number(picture.width * 3 / 4), number(picture.height * 3 / 4), number(picture.width),
           number(picture.height)};
  }
  return boxes;
}

/// The plain reference's outcome, with each box measured as a region of its own.
inline Outcome expected_with_boxes(const FrameView& frame, const FrameView* previous,
                                   const Analysis& analysis, const std::vector<Rect>& boxes) {
  Outcome expected = reference::analyse(frame, previous, analysis);
  for (const Rect& box : boxes) {
    const Analysis alone = {{analysis.request.bank, {}, box}, Pass::Sums, {}, analysis.ignore};
    for (const FilterSums& sums : reference::analyse(frame, nullptr, alone).sums) {
      expected.boxes.push_back(sums.total);
    }
  }
  return expected;
}

/// Two batches of three sources that differ in size and format. Each batch has other boxes.
inline void check_random_boxes(Session& session, unsigned seed, const Place& place) {
  std::mt19937 random(seed);
  const Case given = random_case(seed);
  const Analysis analysis = {given.request, Pass::Sums, random() % 3 == 0 ? kAllExtras : Extras{},
                             random() % 2 == 0 ? random_shapes(random, given.picture) : nullptr};
  std::deque<Picture> pictures = {given.picture, random_case(random()).picture,
                                  random_case(random()).picture};
  const auto sources = static_cast<SourceId>(pictures.size());
  for (SourceId source = 0; source < sources; ++source) {
    session.forget(source);
    pictures.push_back(next_picture(random, pictures[source]));
  }
  std::vector<Outcome> outcomes;
  for (const SourceId first : {0U, sources}) {
    Batch batch;
    for (SourceId source = 0; source < sources; ++source) {
      const Picture& picture = pictures[first + source];
      batch.emplace_back(SourceFrame{place(picture), source}).boxes = random_boxes(random, picture);
    }
    session.submit(batch, analysis);
    session.collect(outcomes);
    for (SourceId source = 0; source < sources; ++source) {
      CAPTURE(seed, first, source, given.describe());
      const FrameView previous = pictures[source].view();
      require_equal(outcomes.at(source), expected_with_boxes(pictures[first + source].view(),
                                                             first > 0 ? &previous : nullptr,
                                                             analysis, batch[source].boxes));
    }
  }
}

/// Boxes of many patches, whose squares saturate under the heaviest taps, outside a small region.
inline void check_large_boxes(Session& session, const Place& place) {
  for (const char* format : {"GRAY8", "GRAY16_LE"}) {
    const Picture picture = noise_picture(format, 700, 330);
    std::vector<Filter> filters = preset("camera");
    filters.push_back({"heavy", {{16383, -16384}}});
    Analysis analysis = {{Bank(filters), {2, 2}, Rect{301, 200, 40, 30}}};
    if (picture.sampling.depth == 8) {
      analysis.ignore = shapes_of({{{{0, 900'000}, {}}, {{0, 500'000}, {0, 999'000}}, {}}});
    }
    SourceFrame frame = {place(picture)};
    frame.boxes = {{-5, -5, INT_MAX, INT_MAX}, {131, 7, 300, 290}, {699, 0, 9, 330}, {9, 9, 1, 1}};
    std::vector<Outcome> outcomes;
    session.submit({frame}, analysis);
    session.collect(outcomes);
    CAPTURE(format);
    require_equal(outcomes.at(0),
                  expected_with_boxes(picture.view(), nullptr, analysis, frame.boxes));
    CHECK(outcomes[0].boxes.at(filters.size() - 1).saturated == (picture.sampling.depth == 16));
  }
}

}  // namespace residual::test
