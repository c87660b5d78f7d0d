#pragma once

#include <glib.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace residual::fuzz {

/// Each target defines this. It aborts if `input` breaks one of the parser's promises.
void try_input(const std::string& input);

/// What `parse` returns, or nothing if it throws `Refusal`. Any other exception ends the run.
template <typename Refusal, typename Parse>
auto unless_refused(Parse parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Refusal& refusal) {
    g_assert_cmpstr(refusal.what(), !=, "");
    return std::nullopt;
  }
}

/// A file in a temporary directory of its own, for the parsers that take a path.
class ScratchFile {
 public:
  ScratchFile() {
    g_autofree gchar* directory = g_dir_make_tmp("residual-fuzz-XXXXXX", nullptr);
    g_assert_nonnull(directory);
    path_ = std::filesystem::path(directory) / "input";
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove_all(path_.parent_path(), ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  void write(const std::string& bytes) const { std::ofstream(path_, std::ios::binary) << bytes; }

 private:
  std::filesystem::path path_;
};

}  // namespace residual::fuzz
