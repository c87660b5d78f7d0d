#pragma once

// Seeded runs of frames with shapes and extras, which every back end and route is held to.

#include <algorithm>
#include <functional>
#include <random>

#include "core/mask.hpp"
#include "core/reference.hpp"
#include "session/session.hpp"
#include "support/catch.hpp"
#include "support/random_cases.hpp"

namespace residual::test {

inline constexpr Extras kAllExtras = {true, true, true};

inline Coordinate pixels(double count) {
  return {static_cast<std::int64_t>(count * Coordinate::kOne), 0};
}

inline Shapes shapes_of(std::vector<Shape> shapes) {
  return std::make_shared<std::vector<Shape>>(std::move(shapes));
}

/// Corners often lie on samples' centres, where the rule for edges decides.
inline Shapes random_shapes(std::mt19937& random, const Picture& picture) {
  const auto coordinate = [&](int side) {
    const auto within = [&](std::int64_t span) {
      return static_cast<std::int64_t>(random() % (span + span / 2 + 1)) - span / 4;
    };
    return random() % 3 == 0 ? Coordinate{0, within(Coordinate::kOne)}
                             : pixels(static_cast<double>(within(2 * side)) / 2);
  };
  const auto corner = [&] { return Corner{coordinate(picture.width), coordinate(picture.height)}; };
  const unsigned style = random() % 8;
  if (style < 2) return nullptr;
  if (style == 2) return shapes_of({rectangle({}, {0, Coordinate::kOne}, {0, Coordinate::kOne})});
  std::vector<Shape> shapes(1 + random() % 3);
  for (Shape& shape : shapes) {
    shape.resize(3 + random() % 5);
    std::generate(shape.begin(), shape.end(), corner);
    if (random() % 2 == 0) shape = rectangle(shape[0], shape[1].x, shape[1].y);
  }
  return shapes_of(shapes);
}

/// The same picture, its negative, a flat one, or noise.
inline Picture next_picture(std::mt19937& random, Picture picture) {
  const unsigned style = random() % 5;
  const auto flat = static_cast<std::uint8_t>(std::array{0, 16, 235, 255, 77}[random() % 5]);
  for (std::uint8_t& byte : picture.bytes) {
    byte = style == 0 ? byte : style == 1 ? ~byte : style == 2 ? flat : random();
  }
  return picture;
}

inline void require_equal(const Outcome& got, const Outcome& expected) {
  REQUIRE(got.sums == expected.sums);
  REQUIRE(got.boxes == expected.boxes);
  REQUIRE(got.evidence.changes == expected.evidence.changes);
  REQUIRE((got.evidence.histogram == expected.evidence.histogram));
  REQUIRE(got.evidence.thumbnail.cells.cols == expected.evidence.thumbnail.cells.cols);
  REQUIRE((got.evidence.thumbnail.means == expected.evidence.thumbnail.means));
}

/// Puts a picture where the session is to read it, for as long as the test runs a sequence.
using Place = std::function<FrameView(const Picture&)>;

/// Submits as many of the pictures at once as the session takes.
inline void check_sequence(Session& session, const std::vector<Picture>& pictures,
                           const Analysis& analysis, bool limited, const Place& place) {
  session.forget(0);
  std::vector<Outcome> outcomes;
  std::size_t submitted = 0;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    for (; submitted < std::min(pictures.size(), i + session.depth()); ++submitted) {
      session.submit({{place(pictures[submitted]), 0, nullptr, limited}}, analysis);
    }
    session.collect(outcomes);
    const FrameView previous = pictures[i > 0 ? i - 1 : 0].view();
    CAPTURE(i);
    require_equal(
        outcomes.at(0),
        reference::analyse(pictures[i].view(), i > 0 ? &previous : nullptr, analysis, limited));
  }
}

inline void check_random_sequence(Session& session, unsigned seed, const Place& place) {
  const Case given = random_case(seed);
  std::mt19937 random(seed);
  const unsigned wanted = random() % 2 == 0 ? 7 : random();
  const Analysis analysis = {given.request,
                             Pass::Sums,
                             {(wanted & 1) != 0, (wanted & 2) != 0, (wanted & 4) != 0},
                             random_shapes(random, given.picture)};
  std::vector<Picture> pictures = {given.picture};
  while (pictures.size() < 3) pictures.push_back(next_picture(random, pictures.back()));
  CAPTURE(seed, given.describe());
  check_sequence(session, pictures, analysis, random() % 2 == 0, place);
}

/// Frames whose thumbnail cells hold many samples, and cross tiles and patches.
inline void check_large_sequences(Session& session, const Place& place) {
  struct Large {
    const char* format;
    int width;
    int height;
    Grid grid;
  };
  for (const Large& large : {Large{"GRAY8", 960, 330, {8, 8}},
                             {"P010_10LE", 777, 301, {3, 5}},
                             {"RGB", 16384, 5, {1, 1}},
                             {"GRAY16_LE", 5, 16384, {1, 7}}}) {
    const Picture first = noise_picture(large.format, large.width, large.height);
    const Shapes shapes = shapes_of({rectangle({}, {0, 400'000}, {0, 60'000}),
                                     {{{0, 900'000}, {}}, {{0, 500'000}, {0, 999'000}}, {}}});
    CAPTURE(large.format);
    check_sequence(session, {first, noise_picture(large.format, large.width, large.height, 2)},
                   {{Bank(preset("camera")), large.grid}, Pass::Sums, kAllExtras, shapes}, true,
                   place);
  }
}

}  // namespace residual::test
