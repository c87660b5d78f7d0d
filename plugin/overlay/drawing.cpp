#include "overlay/drawing.hpp"

#include <cairo.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>

#include "residual/error.hpp"

namespace residual::gst {
namespace {

struct Colour {
  double red;
  double green;
  double blue;
  double alpha = 1;
};

struct Box {
  double x;
  double y;
  double width;
  double height;
};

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
  Painter(cairo_t* cairo, int width, int height, GstResidualResult* result,
          const OverlayStyle& style)
      : cairo_(cairo),
        result_(result),
        style_(style),
        unit_(std::min(width / kPageWidth, height / kPageHeight)),
        page_{0, 0, width / unit_, height / unit_} {}

  void paint() {
    paint_heat_map();
    cairo_scale(cairo_, unit_, unit_);
    paint_status();
    paint_panel();
  }

 private:
  std::optional<double> measure(const char* name, int tile = GST_RESIDUAL_ALL_TILES) const {
    double value = 0;
    if (!gst_residual_result_get_measure(result_, name, tile, &value)) return std::nullopt;
    return value;
  }

  void use(const Colour& colour) {
    cairo_set_source_rgba(cairo_, colour.red, colour.green, colour.blue, colour.alpha);
  }

  void fill(const Box& box, const Colour& colour, double radius = 0) {
    const double r = std::min({radius, box.width / 2, box.height / 2});
    const double right = box.x + box.width - r;
    const double bottom = box.y + box.height - r;
    cairo_new_path(cairo_);
    cairo_arc(cairo_, right, box.y + r, r, -M_PI_2, 0);
    cairo_arc(cairo_, right, bottom, r, 0, M_PI_2);
    cairo_arc(cairo_, box.x + r, bottom, r, M_PI_2, M_PI);
    cairo_arc(cairo_, box.x + r, box.y + r, r, M_PI, 3 * M_PI_2);
    use(colour);
    cairo_fill(cairo_);
  }

  /// Selects the font, and returns the text's width in it.
  double set_type(const std::string& text, double size, bool bold) {
    cairo_select_font_face(cairo_, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo_, size);
    cairo_text_extents_t extents;
    cairo_text_extents(cairo_, text.c_str(), &extents);
    return extents.x_advance;
  }

  void write(const std::string& text, double x, double baseline, const Colour& colour) {
    use(colour);
    cairo_move_to(cairo_, x, baseline);
    cairo_show_text(cairo_, text.c_str());
  }

  void caption(const std::string& text, double x, double baseline, bool ends_at_x = false) {
    const double width = set_type(text, 10, false);
    write(text, ends_at_x ? x - width : x, baseline, kFaintInk);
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
      use(heat(share, std::pow(style_.opacity, 2 - share)));
      cairo_rectangle(cairo_, box.x, box.y, box.width - gap, box.height - gap);
      cairo_fill(cairo_);
    }
  }

  /// Returns where the next one goes.
  double chip(const std::string& text, double x, const Colour& colour) {
    const double width = set_type(text, 13, true) + 20;
    fill({x, kMargin, width, 26}, colour, 6);
    write(text, x + 10, kMargin + 18, kInk);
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
    use(kRed);
    cairo_set_line_width(cairo_, 7);
    cairo_rectangle(cairo_, 0, 0, page_.width, page_.height);
    cairo_stroke(cairo_);
  }

  void paint_panel() {
    const double top = page_.height - kMargin - kPanelHeight;
    fill({kMargin, top, page_.width - 2 * kMargin, kPanelHeight}, kPanel, 8);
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
    set_type(text, text.size() > 5 ? 11 : 16, true);
    write(text, x, top + 36, kInk);
  }

  /// An installer turns the lens until the bar is full again.
  void paint_focus_bar(double sharpness, const Box& bar) {
    const double share = style_.best_sharpness > 0 ? sharpness / style_.best_sharpness : 0;
    caption(std::to_string(std::lround(100 * share)) + "% of best " + figure(style_.best_sharpness),
            bar.x, bar.y - 8);
    fill(bar, kTrack, bar.height);
    const Colour& short_of_best = share >= 0.5 ? kAmber : kRed;
    fill({bar.x, bar.y, std::max(bar.width * share, bar.height), bar.height},
         share >= 0.9 ? kGreen : short_of_best, bar.height);
  }

  void paint_legend(const Box& bar) {
    cairo_pattern_t* ramp = cairo_pattern_create_linear(bar.x, 0, bar.x + bar.width, 0);
    for (std::size_t i = 0; i < kHeat.size(); ++i) {
      cairo_pattern_add_color_stop_rgb(ramp, i / (kHeat.size() - 1.0), kHeat[i].red, kHeat[i].green,
                                       kHeat[i].blue);
    }
    cairo_set_source(cairo_, ramp);
    cairo_pattern_destroy(ramp);
    cairo_rectangle(cairo_, bar.x, bar.y, bar.width, bar.height);
    cairo_fill(cairo_);
    caption("tile " + style_.measure, bar.x, bar.y - 5);
    caption("0", bar.x, bar.y + 18);
    caption(figure(style_.hottest), bar.x + bar.width, bar.y + 18, true);
  }

  cairo_t* cairo_;
  GstResidualResult* result_;
  const OverlayStyle& style_;
  double unit_;  ///< In pixels.
  Box page_;
};

}  // namespace

void draw_overlay(std::uint8_t* pixels, int width, int height, GstResidualResult* result,
                  const OverlayStyle& style) {
  cairo_surface_t* surface =
      cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, width, height, 4 * width);
  const std::unique_ptr<cairo_t, void (*)(cairo_t*)> cairo(cairo_create(surface), cairo_destroy);
  cairo_surface_destroy(surface);
  Painter(cairo.get(), width, height, result, style).paint();
  if (const cairo_status_t status = cairo_status(cairo.get()); status != CAIRO_STATUS_SUCCESS) {
    throw Error(std::string("the overlay cannot be drawn: ") + cairo_status_to_string(status));
  }
}

}  // namespace residual::gst
