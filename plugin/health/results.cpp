#include "health/results.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string_view>

#include "common/failure.hpp"
#include "common/result_finder.hpp"
#include "core/mask.hpp"
#include "meta/result.hpp"

namespace residual::gst {
namespace {

struct NeededFilter {
  const char* name;
  const char* measure;  ///< Absent if a custom filter has taken the preset's name.
  Sums health::TileSums::*sums;
};

constexpr NeededFilter kNeededFilters[] = {{"identity", "brightness", &health::TileSums::identity},
                                           {"laplacian", "sharpness", &health::TileSums::laplacian},
                                           {"kb", "noise", &health::TileSums::kb}};

bool has(GstResidualResult* result, const NeededFilter& needed) {
  const gint filter = gst_residual_result_find_filter(result, needed.name);
  if (filter < 0) return false;
  const GstResidualSums sums = gst_residual_result_get_sums(result, filter, GST_RESIDUAL_ALL_TILES);
  gdouble value = 0;
  return sums.count == 0 || sums.saturated ||
         gst_residual_result_get_measure(result, needed.measure, GST_RESIDUAL_ALL_TILES, &value);
}

std::string size_text(int width, int height) {
  return std::to_string(width) + "x" + std::to_string(height);
}

/// Empty if the result has all that is needed.
std::string what_is_missing(GstResidualResult* result) {
  std::string missing;
  for (const NeededFilter& needed : kNeededFilters) {
    if (!has(result, needed)) missing += (missing.empty() ? "" : ", ") + std::string(needed.name);
  }
  if (!missing.empty()) {
    return "residualhealth needs these preset filters, which residual did not apply: " + missing +
           ". Add them, or the bank 'camera', to its filters";
  }
  const GstResidualInfo& info = *gst_residual_result_get_info(result);
  constexpr int kLeast = health::Monitor::kMinGridSide;
  if (info.grid_columns >= kLeast && info.grid_rows >= kLeast) return "";
  return "residualhealth needs a grid of at least " + size_text(kLeast, kLeast) +
         ", and residual has grid=" + size_text(info.grid_columns, info.grid_rows);
}

/// Small tiles change with every sway of the camera, so a fine grid is judged in about 8x8 cells.
Grid cells_of(const GstResidualInfo& info) {
  const auto side = [](int tiles) { return tiles / std::max(tiles / 8, 1); };
  return {side(info.grid_columns), side(info.grid_rows)};
}

int cell_of(const GstResidualInfo& info, int tile) {
  const Grid cells = cells_of(info);
  return tile / info.grid_columns * cells.rows / info.grid_rows * cells.cols +
         tile % info.grid_columns * cells.cols / info.grid_columns;
}

GstResidualHealthState public_state(health::State state) {
  constexpr GstResidualHealthState kStates[] = {GST_RESIDUAL_HEALTH_LEARNING,
                                                GST_RESIDUAL_HEALTH_OK, GST_RESIDUAL_HEALTH_ALARM,
                                                GST_RESIDUAL_HEALTH_UNKNOWN};
  return kStates[static_cast<int>(state)];
}

std::vector<int> tiles_in(const GstResidualInfo& info, const std::vector<int>& cells) {
  std::vector<int> tiles;
  for (int tile = 0; tile < info.grid_columns * info.grid_rows; ++tile) {
    if (std::count(cells.begin(), cells.end(), cell_of(info, tile)) > 0) tiles.push_back(tile);
  }
  return tiles;
}

void set_tiles(GstStructure* structure, const std::vector<int>& tiles) {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, tiles.size());
  for (const int tile : tiles) {
    GValue value = G_VALUE_INIT;
    g_value_set_int(g_value_init(&value, G_TYPE_INT), tile);
    gst_value_array_append_and_take_value(&array, &value);
  }
  gst_structure_take_value(structure, "tiles", &array);
}

}  // namespace

GstResidualResult* find_health_result(const std::vector<Ref<GstResidualResult>>& results) {
  for (auto result = results.rbegin(); result != results.rend(); ++result) {
    if (what_is_missing(result->get()).empty()) return result->get();
  }
  throw Failure(GST_RESIDUAL_ERROR_FORMAT, what_is_missing(results.back().get()));
}

health::Frame health_frame(GstResidualResult* result) {
  const GstResidualInfo& info = *gst_residual_result_get_info(result);
  health::Frame frame{cells_of(info), {}, 0, std::exp2(info.bit_depth) - 1, info.bit_depth};
  const Evidence& evidence = measurement_of(result).evidence;
  if (!evidence.thumbnail.means.empty()) frame.thumbnail = &evidence.thumbnail;
  if (evidence.mask) frame.ignored_cells = &evidence.mask->touched_cells();
  if (std::string_view(info.range) == "limited") {
    frame.black = std::ldexp(16, info.bit_depth - 8);
    frame.white = std::ldexp(235, info.bit_depth - 8);
  }
  frame.tiles.resize(frame.grid.tiles());
  for (const NeededFilter& needed : kNeededFilters) {
    const gint filter = gst_residual_result_find_filter(result, needed.name);
    for (int tile = 0; tile < info.grid_columns * info.grid_rows; ++tile) {
      const GstResidualSums sums = gst_residual_result_get_sums(result, filter, tile);
      Sums& cell = frame.tiles[cell_of(info, tile)].*needed.sums;
      cell += {sums.count, sums.sum, sums.sum_abs, sums.sum_sq, sums.saturated != FALSE};
    }
  }
  return frame;
}

void set_health(GstBuffer* buffer, deepstream::Slot slot, GstResidualResult* result,
                health::State state, std::optional<health::Alarm> alarm) {
  const gchar* const alarms[] = {alarm ? health::info(*alarm).name : nullptr, nullptr};
  set_health_everywhere(buffer, slot, result, public_state(state), alarms);
}

const char* name_of(health::State state) {
  return gst_residual_health_get_name(public_state(state));
}

Ref<GstStructure> describe_evidence(const health::Evidence& evidence) {
  Ref<GstStructure> structure(gst_structure_new_empty("evidence"));
  for (const auto& [name, value] : evidence) {
    gst_structure_set(structure.get(), name, G_TYPE_DOUBLE, value, nullptr);
  }
  return structure;
}

GstStructure* to_structure(const AlarmReport& report) {
  const auto& [event, info, source, stream_time, state] = report;
  const health::AlarmInfo& alarm = health::info(event.alarm);
  const Ref<GstStructure> evidence = describe_evidence(event.evidence);
  // clang-format off
  GstStructure* structure = gst_structure_new("residual-health",
      "camera", G_TYPE_STRING, info.camera,
      "alarm", G_TYPE_STRING, alarm.name,
      "raised", G_TYPE_BOOLEAN, gboolean{event.raised},
      "state", G_TYPE_STRING, name_of(state),
      "frame", G_TYPE_UINT64, info.frame,
      "stream-time", G_TYPE_UINT64, stream_time,
      "evidence", GST_TYPE_STRUCTURE, evidence.get(),
      nullptr);
  // clang-format on
  if (alarm.onvif_topic != nullptr) {
    gst_structure_set(structure, "onvif-topic", G_TYPE_STRING, alarm.onvif_topic, nullptr);
  }
  if (source) gst_structure_set(structure, "source", G_TYPE_UINT, source->pad, nullptr);
  set_tiles(structure, tiles_in(info, event.tiles));
  return structure;
}

std::string to_json(const AlarmReport& report) {
  using Json = nlohmann::ordered_json;
  const auto& [event, info, source, stream_time, state] = report;
  const health::AlarmInfo& alarm = health::info(event.alarm);
  Json json = {{"version", 1},
               {"event", event.raised ? "raised" : "cleared"},
               {"camera", info.camera},
               {"alarm", alarm.name},
               {"time", describe_time(g_get_real_time())},
               {"onvif_topic", alarm.onvif_topic != nullptr ? Json(alarm.onvif_topic) : Json()},
               {"evidence", Json::object()},
               {"tiles", tiles_in(info, event.tiles)},
               {"frame", info.frame}};
  for (const auto& [name, value] : event.evidence) json["evidence"][name] = value;
  if (source) json["source"] = source->pad;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace residual::gst
