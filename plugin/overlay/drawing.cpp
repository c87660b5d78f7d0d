#include "overlay/drawing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "overlay/canvas.hpp"

namespace residual::gst {
namespace {

constexpr Colour kInk = {1, 1, 1};
constexpr Colour kFaintInk = {0.72, 0.76, 0.82};
constexpr Colour kPanel = {0.05, 0.06, 0.09, 0.84};
constexpr Colour kTrack = {1, 1, 1, 0.2};
constexpr Colour kGreen = {0.13, 0.66, 0.37};
constexpr Colour kAmber = {0.85, 0.56, 0.08};
constexpr Colour kRed = {0.88, 0.15, 0.17};
constexpr Colour kBlue = {0.2, 0.48, 0.88};

/// It brightens steadily, so it reads in grey and with any colour vision.
constexpr std::array<Colour, 5> kHeat = {
    {{0.05, 0.1, 0.5}, {0.42, 0.1, 0.66}, {0.85, 0.25, 0.45}, {1, 0.58, 0.2}, {1, 0.95, 0.3}}};

constexpr Font kCaption = {10};
constexpr Font kChip = {13, true};

/// The layout is in units that give the picture at least this size.
constexpr double kPageWidth = 640;
constexpr double kPageHeight = 360;
constexpr double kMargin = 10;
constexpr double kPanelHeight = 46;

Colour heat(double share, double alpha = 1) {
  const double place = std::clamp(share, 0.0, 1.0) * (kHeat.size() - 1);
  const std::size_t low = std::min<std::size_t>(place, kHeat.size() - 2);
  const auto mix = [&](double Colour::*part) {
    return kHeat[low].*part + (kHeat[low + 1].*part - kHeat[low].*part) * (place - low);
  };
  return {mix(&Colour::red), mix(&Colour::green), mix(&Colour::blue), alpha};
}

std::string figure(double value) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  return g_ascii_formatd(text, sizeof text,
                         value < 100   ? "%.1f"
                         : value < 1e6 ? "%.0f"
                                       : "%.2e",
                         value);
}

class Painter {
 public:
  Painter(Canvas& canvas, int width, int height, GstResidualResult* result,
          const OverlayStyle& style)
      : canvas_(canvas),
        result_(result),
        style_(style),
        unit_(std::min(width / kPageWidth, height / kPageHeight)),
        page_{0, 0, width / unit_, height / unit_} {}

  void paint() {
    paint_heat_map();
    canvas_.scale(unit_);
    paint_status();
    paint_panel();
  }

 private:
  std::optional<double> measure(const char* name, int tile = GST_RESIDUAL_ALL_TILES) const {
    double value = 0;
    if (!gst_residual_result_get_measure(result_, name, tile, &value)) return std::nullopt;
    return value;
  }

  void caption(const std::string& text, double x, double baseline) {
    canvas_.write(text, kCaption, kFaintInk, x, baseline);
  }

  /// In pixels, so that the gaps between tiles are crisp.
  void paint_heat_map() {
    const GstResidualInfo& info = *gst_residual_result_get_info(result_);
    const auto across = [&](int column) {
      const double x = info.region_x + 1.0 * column * info.region_width / info.grid_columns;
      return std::round(x / info.width * page_.width * unit_);
    };
    const auto down = [&](int row) {
      const double y = info.region_y + 1.0 * row * info.region_height / info.grid_rows;
      return std::round(y / info.height * page_.height * unit_);
    };
    for (int tile = 0; tile < info.grid_columns * info.grid_rows; ++tile) {
      const std::optional<double> value = measure(style_.measure.c_str(), tile);
      if (!value) continue;
      const int column = tile % info.grid_columns;
      const int row = tile / info.grid_columns;
      const Box box = {across(column), down(row), across(column + 1) - across(column),
                       down(row + 1) - down(row)};
      const double gap = std::min(box.width, box.height) >= 16 ? 1 : 0;
      const double share =
          style_.hottest > 0 ? std::sqrt(std::min(*value / style_.hottest, 1.0)) : 0;
      // Cold tiles are tinted less, so that the picture keeps its colours.
      canvas_.set({box.x, box.y, box.width - gap, box.height - gap},
                  heat(share, std::pow(style_.opacity, 2 - share)));
    }
  }

  /// Returns where the next one goes.
  double chip(const std::string& text, double x, const Colour& colour) {
    const double width = canvas_.width_of(text, kChip) + 20;
    canvas_.fill_rounded({x, kMargin, width, 26}, colour, 6);
    canvas_.write(text, kChip, kInk, x + 10, kMargin + 18);
    return x + width + 6;
  }

  void paint_status() {
    // A long label must leave room for the alarm.
    const char* camera = gst_residual_result_get_info(result_)->camera;
    g_autofree gchar* label = g_utf8_substring(camera, 0, std::min(g_utf8_strlen(camera, -1), 28L));
    double x = chip(label, kMargin, kPanel);

    const GstResidualHealthState health = gst_residual_result_get_health(result_);
    if (health == GST_RESIDUAL_HEALTH_NONE) return;
    if (health != GST_RESIDUAL_HEALTH_ALARM) {
      const Colour& waiting = health == GST_RESIDUAL_HEALTH_LEARNING ? kBlue : kAmber;
      chip(gst_residual_health_get_name(health), x,
           health == GST_RESIDUAL_HEALTH_OK ? kGreen : waiting);
      return;
    }
    for (auto* alarm = gst_residual_result_get_alarms(result_); *alarm != nullptr; ++alarm) {
      x = chip(std::string("ALARM: ") + *alarm, x, kRed);
    }
    canvas_.outline(page_, kRed, 7);
  }

  void paint_panel() {
    const double top = page_.height - kMargin - kPanelHeight;
    canvas_.fill_rounded({kMargin, top, page_.width - 2 * kMargin, kPanelHeight}, kPanel, 8);
    constexpr double kLegendWidth = 104;
    const double legend = page_.width - 2 * kMargin - kLegendWidth;
    paint_legend({legend, top + 22, kLegendWidth, 6});

    double x = 2 * kMargin;
    if (const std::optional<double> sharpness = measure("sharpness")) {
      paint_figure("sharpness", *sharpness, x, top);
      paint_focus_bar(*sharpness, {x + 74, top + 25, 134, 10});
      x += 228;
    }
    for (auto* name = gst_residual_measure_names(); *name != nullptr; ++name) {
      const std::optional<double> value = measure(*name);
      if (!value || g_str_equal(*name, "sharpness")) continue;
      paint_figure(*name, *value, x, top);
      x += 66;
    }
  }

  void paint_figure(const char* name, double value, double x, double top) {
    caption(name, x, top + 17);
    const std::string text = figure(value);
    canvas_.write(text, {text.size() > 5 ? 11.0 : 16.0, true}, kInk, x, top + 36);
  }

  /// An installer turns the lens until the bar is full again.
  void paint_focus_bar(double sharpness, const Box& bar) {
    const double share = style_.best_sharpness > 0 ? sharpness / style_.best_sharpness : 0;
    caption(std::to_string(std::lround(100 * share)) + "% of best " + figure(style_.best_sharpness),
            bar.x, bar.y - 8);
    canvas_.fill_rounded(bar, kTrack, bar.height);
    const Colour& short_of_best = share >= 0.5 ? kAmber : kRed;
    canvas_.fill_rounded({bar.x, bar.y, std::max(bar.width * share, bar.height), bar.height},
                         share >= 0.9 ? kGreen : short_of_best, bar.height);
  }

  void paint_legend(const Box& bar) {
    canvas_.fill_ramp(bar, {kHeat.begin(), kHeat.end()});
    caption("tile " + style_.measure, bar.x, bar.y - 5);
    caption("0", bar.x, bar.y + 18);
    const std::string top = figure(style_.hottest);
    caption(top, bar.x + bar.width - canvas_.width_of(top, kCaption), bar.y + 18);
  }

  Canvas& canvas_;
  GstResidualResult* result_;
  const OverlayStyle& style_;
  double unit_;  ///< In pixels.
  Box page_;
};

}  // namespace

void draw_overlay(std::uint8_t* pixels, int width, int height, GstResidualResult* result,
                  const OverlayStyle& style) {
  Canvas canvas(pixels, width, height);
  Painter(canvas, width, height, result, style).paint();
  canvas.check();
}

}  // namespace residual::gst
