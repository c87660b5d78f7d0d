#include "health/camera.hpp"

#include "residual/engine.hpp"
#include "support/catch.hpp"

namespace residual::test {

const Image& scene() {
  static const Image image = evaluate::generated_scene(400, 240, 5);
  return image;
}

Image blurred_scene(double sigma) {
  Image image = scene();
  evaluate::blur(image, sigma);
  return image;
}

Image covered_scene(double share) {
  Image image = scene();
  evaluate::cover(image, share, 70);
  return image;
}

health::Frame frame_of(const Image& image, const Grid& grid) {
  static const std::unique_ptr<Engine> engine = make_cpu_engine();
  static const Bank bank(preset("camera"));
  const FrameView view = {image.pixels.data(), image.width, image.width, image.height};
  const std::vector<FilterSums> sums = engine->sums(view, {bank, grid}).filters;
  health::Frame frame{grid, {}};
  for (int tile = 0; tile < grid.tiles(); ++tile) {
    frame.tiles.push_back({sums[0].tiles[tile], sums[1].tiles[tile], sums[2].tiles[tile]});
  }
  return frame;
}

void Camera::show(const Image& image, double seconds) {
  show(image, seconds, [](Image&, double) {});
}

void Camera::show(const Image& image, double seconds,
                  const std::function<void(Image&, double)>& change) {
  const int frames = static_cast<int>(seconds * fps);
  for (int i = 0; i < frames; ++i) {
    Image shown = image;
    change(shown, 1.0 * i / frames);
    sensor_.add_noise(shown, sigma);
    for (const health::Event& event : monitor.observe(now, frame_of(shown, {8, 8}))) {
      events.push_back((event.raised ? "+" : "-") + std::string(info(event.alarm).name));
      times.push_back(now);
      last_event = event;
    }
    if (monitor.state() == health::State::Ok) seconds_ok += 1 / fps;
    now += 1 / fps;
  }
}

void Camera::learn() {
  show(scene(), 12);
  REQUIRE(monitor.state() == health::State::Ok);
}

}  // namespace residual::test
