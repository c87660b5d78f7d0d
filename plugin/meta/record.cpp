// The record. JSON defines its fields, and CSV picks its cells from that.

#include <nlohmann/json.hpp>
#include <string>

#include "meta/result.hpp"

namespace residual::gst {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kRecordVersion = 1;

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// An ordered object that outgrows its room copies every value that it has, however deep.
Json object_with_room(std::size_t fields) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(fields);
  return object;
}

Json describe_measures(const std::vector<Measure>& measures) {
  Json values = object_with_room(measures.size());
  for (const Measure& measure : measures) values[measure.name] = measure.value;
  return values;
}

Json describe_measures(const Measurement& measured, std::optional<int> tile = std::nullopt) {
  return describe_measures(all_measures(measured.bank, measured.sums, measured.evidence, tile));
}

Json describe_frame(const Measurement& measured, GstResidualRecordFlags flags) {
  const GstResidualInfo& info = measured.info;
  Json record = object_with_room(32);
  record["version"] = kRecordVersion;
  record["camera"] = info.camera;
  if (measured.source) record["source"] = measured.source->pad;
  record["frame"] = info.frame;
  record["pts_ns"] = GST_CLOCK_TIME_IS_VALID(info.pts) ? Json(info.pts) : Json();
  if ((flags & GST_RESIDUAL_RECORD_TIME) != 0) record["time"] = describe_time(measured.time);
  record["width"] = info.width;
  record["height"] = info.height;
  record["format"] = info.format;
  record["channel"] = info.channel;
  record["range"] = info.range;
  record["bit_depth"] = info.bit_depth;
  record["backend"] = info.backend;
  record["memory"] = info.memory;
  record["copied_bytes"] = info.copied_bytes;
  record["region"] = {info.region_x, info.region_y, info.region_width, info.region_height};
  record["grid"] = {info.grid_columns, info.grid_rows};
  record["measures"] = describe_measures(measured);
  return record;
}

/// Calls `visit(name, member)` for each of the totals.
template <typename Visit>
void for_each_total(Visit visit) {
  visit("count", &Sums::count);
  visit("sum", &Sums::sum);
  visit("sum_abs", &Sums::sum_abs);
  visit("sum_sq", &Sums::sum_sq);
}

void add_totals(Json& entry, const Sums& sums) {
  for_each_total([&](const char* name, auto member) { entry[name] = sums.*member; });
  entry["saturated"] = sums.saturated;
}

Json describe_sums(const Filter& filter, const Sums& sums) {
  Json entry = object_with_room(8);
  entry["name"] = filter.name();
  add_totals(entry, sums);
  return entry;
}

Json describe_tiles(const std::vector<Sums>& tiles) {
  Json lists;
  for_each_total([&](const char* name, auto member) {
    Json& list = lists[name];
    for (const Sums& tile : tiles) list.push_back(tile.*member);
  });
  return lists;
}

Json describe_histogram(const Histogram& histogram) {
  const auto extreme = [&](int sample) { return histogram.count > 0 ? Json(sample) : Json(); };
  return {
      {"min", extreme(histogram.min)}, {"max", extreme(histogram.max)}, {"bins", histogram.bins}};
}

Json describe_object(const Measurement& measured, std::size_t index) {
  const GstResidualObject& object = measured.objects.value().measured[index].info;
  Json entry = object_with_room(8);
  entry["id"] = object.has_id ? Json(object.id) : Json();
  entry["class"] = object.class_name;
  entry["box"] = {object.x, object.y, object.width, object.height};
  Json& filters = entry["filters"];
  for (std::size_t i = 0; i < measured.bank.size(); ++i) {
    filters.push_back(describe_sums(measured.bank.filters()[i], measured.object_sums(index, i)));
  }
  entry["measures"] = describe_measures(measured.object_measures(index));
  return entry;
}

void add_objects(Json& record, const Measurement& measured) {
  if (!measured.objects) return;
  Json& list = record["objects"] = Json::array();
  for (std::size_t i = 0; i < measured.objects->measured.size(); ++i) {
    list.push_back(describe_object(measured, i));
  }
  if (measured.objects->skipped > 0) record["objects_skipped"] = measured.objects->skipped;
}

void add_health(Json& record, GstResidualResult* result) {
  const char* state = gst_residual_health_get_name(gst_residual_result_get_health(result));
  if (state == nullptr) return;
  Json alarms = Json::array();
  for (auto* alarm = gst_residual_result_get_alarms(result); *alarm != nullptr; ++alarm) {
    alarms.push_back(*alarm);
  }
  record["health"] = {{"state", state}, {"alarms", alarms}};
}

std::string to_json(GstResidualResult* result, GstResidualRecordFlags flags) {
  const bool with_tiles = (flags & GST_RESIDUAL_RECORD_TILES) != 0;
  const Measurement& measured = measurement_of(result);
  const Evidence& evidence = measured.evidence;
  Json record = describe_frame(measured, flags);
  for (std::size_t i = 0; i < measured.sums.size(); ++i) {
    Json entry = describe_sums(measured.bank.filters()[i], measured.sums[i].total);
    if (with_tiles) entry["tiles"] = describe_tiles(measured.sums[i].tiles);
    if (measured.recorded.temporal && !evidence.changes.empty()) {
      add_totals(entry["change"], evidence.changes[i].total);
      if (with_tiles) entry["change"]["tiles"] = describe_tiles(evidence.changes[i].tiles);
    }
    record["filters"].push_back(std::move(entry));
  }
  if (measured.recorded.histogram && evidence.histogram) {
    record["histogram"] = describe_histogram(*evidence.histogram);
  }
  add_objects(record, measured);
  add_health(record, result);
  if ((flags & GST_RESIDUAL_RECORD_FEATURES) != 0 && !measured.features.empty()) {
    record["features"] = measured.features;
  }
  return dump(record);
}

std::string object_to_json(GstResidualResult* result, gint object) {
  return dump(describe_object(measurement_of(result), object));
}

struct Column {
  std::string name;
  Json::json_pointer source;
};

/// These never change, or files that users have stored could no longer be appended to.
std::vector<Column> list_columns() {
  std::vector<Column> all;
  const auto add = [&](const std::string& name, const std::string& source) {
    all.push_back({name, Json::json_pointer("/" + source)});
  };
  for (const char* name : {"version", "camera", "frame", "pts_ns", "width", "height", "format",
                           "channel", "range", "bit_depth", "backend", "memory", "copied_bytes"}) {
    add(name, name);
  }
  add("region_x", "region/0");
  add("region_y", "region/1");
  add("region_width", "region/2");
  add("region_height", "region/3");
  add("grid_columns", "grid/0");
  add("grid_rows", "grid/1");
  add("health", "health/state");
  add("alarms", "health/alarms");
  add("filter", "filter/name");
  add("tile", "tile");
  for_each_total([&](const std::string& name, auto) { add(name, "filter/" + name); });
  add("saturated", "filter/saturated");
  for (const std::string name : measure_names()) add(name, "measures/" + name);
  add("time", "time");
  return all;
}

const std::vector<Column>& columns() {
  static const std::vector<Column> all = list_columns();
  return all;
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
std::string text_cell(std::string text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && text.find_first_of("=+-@\t\r\n") == first) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string cell(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return text_cell(value.get<std::string>());
  if (!value.is_array()) return value.dump();
  std::string words;
  for (const Json& word : value) words += (words.empty() ? "" : " ") + word.get<std::string>();
  return text_cell(words);
}

template <typename Cell>
std::string csv_row(Cell cell_for) {
  std::string row;
  for (const Column& column : columns()) row += cell_for(column) + ',';
  row.back() = '\n';
  return row;
}

std::string to_csv(GstResidualResult* result, GstResidualRecordFlags flags) {
  const bool with_tiles = (flags & GST_RESIDUAL_RECORD_TILES) != 0;
  const Measurement& measured = measurement_of(result);
  Json row = describe_frame(measured, flags);
  add_health(row, result);

  std::string rows;
  const auto add_rows = [&](std::optional<int> tile) {
    for (std::size_t i = 0; i < measured.sums.size(); ++i) {
      const FilterSums& sums = measured.sums[i];
      row["filter"] =
          describe_sums(measured.bank.filters()[i], tile ? sums.tiles[*tile] : sums.total);
      rows += csv_row([&](const Column& column) { return cell(row[column.source]); });
    }
  };
  add_rows(std::nullopt);
  const int tiles = with_tiles ? measured.info.grid_columns * measured.info.grid_rows : 0;
  for (int tile = 0; tile < tiles; ++tile) {
    row["tile"] = tile;
    row["measures"] = describe_measures(measured, tile);
    add_rows(tile);
  }
  return rows;
}

/// Has no frame, so the fields that describe one are null or empty.
Json describe_alarm(const char* camera, const char* alarm) {
  return {{"version", kRecordVersion},
          {"camera", camera},
          {"frame", nullptr},
          {"pts_ns", nullptr},
          {"time", describe_time(g_get_real_time())},
          {"measures", Json::object()},
          {"filters", Json::array()},
          {"health",
           {{"state", gst_residual_health_get_name(GST_RESIDUAL_HEALTH_ALARM)},
            {"alarms", Json::array({alarm})}}}};
}

/// Only a lack of memory can throw here, and that ends the process, as it does throughout GLib.
template <typename Part>
gchar* write(std::string (*format)(GstResidualResult*, Part), GstResidualResult* result,
             Part part) noexcept {
  g_return_val_if_fail(GST_IS_RESIDUAL_RESULT(result), nullptr);
  return g_strdup(format(result, part).c_str());
}

}  // namespace
}  // namespace residual::gst

using namespace residual::gst;

gchar* gst_residual_result_to_json(GstResidualResult* result, GstResidualRecordFlags flags) {
  return write(to_json, result, flags);
}

gchar* gst_residual_result_to_csv(GstResidualResult* result, GstResidualRecordFlags flags) {
  return write(to_csv, result, flags);
}

gchar* gst_residual_result_object_to_json(GstResidualResult* result, gint object) {
  g_return_val_if_fail(gst_residual_result_get_object(result, object) != nullptr, nullptr);
  return write(object_to_json, result, object);
}

gchar* gst_residual_alarm_to_json(const gchar* camera, const gchar* alarm) {
  return g_strdup(dump(describe_alarm(camera, alarm)).c_str());
}

gchar* gst_residual_alarm_to_csv(const gchar* camera, const gchar* alarm) {
  Json row = describe_alarm(camera, alarm);
  return g_strdup(csv_row([&](const Column& column) { return cell(row[column.source]); }).c_str());
}

const gchar* gst_residual_csv_header() {
  static const std::string header = csv_row([](const Column& column) { return column.name; });
  return header.c_str();
}
