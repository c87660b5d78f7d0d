#include "health/baseline_file.hpp"

#include <glib.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

namespace residual::health {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tile, level, structure, detail, noise, flux, area, frames)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Light, highlights, noise)

namespace {

using Json = nlohmann::json;

constexpr char kKind[] = "gst-residual baseline";
constexpr int kVersion = 1;
/// Ten times what the most tiles take, since a fine grid is judged in at most 15x15 cells.
constexpr std::uintmax_t kMaxMiB = 1;
/// Far above any figure that a frame gives, and far from overflowing when it is squared.
constexpr double kMaxFigure = 1e15;

/// The library would turn 1.5, true or 2^32 + 1 into 1.
int read_integer(const Json& value, const std::string& what) {
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number > G_MAXINT || number != std::trunc(number)) {
    throw Error(what + " is not a small whole number");
  }
  return static_cast<int>(number);
}

void require_figures(std::initializer_list<double> figures, double lowest) {
  if (std::min(figures) < lowest || std::max(figures) > kMaxFigure) {
    throw Error("a figure is out of range");
  }
}

Picture read_picture(const Json& tiles, const Grid& grid) {
  Picture picture{grid, tiles.get<std::vector<Tile>>()};
  if (static_cast<int>(picture.tiles.size()) != grid.tiles()) {
    throw Error("its tiles do not fill its grid");
  }
  for (const Tile& tile : picture.tiles) {
    require_figures({tile.structure, tile.detail, tile.flux}, -kMaxFigure);
    require_figures({tile.level, tile.noise}, 0);
    require_figures({tile.area, tile.frames}, 1);
  }
  return picture;
}

StoredBaseline read(const std::string& path) {
  // A pipe or a device might never end.
  if (!std::filesystem::is_regular_file(path)) throw Error("it is not a regular file");
  if (std::filesystem::file_size(path) > kMaxMiB << 20) {
    throw Error("it is over the limit of " + std::to_string(kMaxMiB) + " MiB");
  }
  g_autofree gchar* text = nullptr;
  g_autoptr(GError) error = nullptr;
  if (!g_file_get_contents(path.c_str(), &text, nullptr, &error)) throw Error(error->message);

  const Json file = Json::parse(text);
  if (!file.is_object() || file.value("kind", "") != kKind) throw Error("it is not a baseline");
  if (const int version = read_integer(file.at("version"), "its version"); version != kVersion) {
    throw Error("it has version " + std::to_string(version) + ", and this release reads version " +
                std::to_string(kVersion));
  }
  const Json& sides = file.at("grid");
  const Grid grid = {read_integer(sides.at(0), "its grid"), read_integer(sides.at(1), "its grid")};
  validate(grid);
  const Light light = file.at("light");
  require_figures({light.highlights, light.noise}, 0);
  return {file.at("view"),
          {read_picture(file.at("learned"), grid), read_picture(file.at("recent"), grid), light}};
}

}  // namespace

std::optional<StoredBaseline> load_baseline(const std::string& path) {
  try {
    if (!std::filesystem::exists(path)) return std::nullopt;
    return read(path);
  } catch (const std::exception& error) {
    throw Error("cannot use the baseline file " + path + ": " + error.what() +
                ". Remove it to learn the scene again");
  }
}

void store_baseline(const std::string& path, const StoredBaseline& stored) {
  const auto& [learned, recent, light] = stored.baseline;
  const Json file = {{"kind", kKind},         {"version", kVersion},
                     {"view", stored.view},   {"grid", {learned.grid.cols, learned.grid.rows}},
                     {"light", light},        {"learned", learned.tiles},
                     {"recent", recent.tiles}};
  const std::string text = file.dump() + '\n';

  g_autofree gchar* directory = g_path_get_dirname(path.c_str());
  g_mkdir_with_parents(directory, 0777);  // If this fails, so does the next call, and says why.
  g_autoptr(GError) error = nullptr;
  constexpr auto kAtomic =
      GFileSetContentsFlags(G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE);
  if (!g_file_set_contents_full(path.c_str(), text.c_str(), -1, kAtomic, 0666, &error)) {
    throw Error("cannot store the baseline in " + path + ": " + error->message);
  }
}

}  // namespace residual::health
