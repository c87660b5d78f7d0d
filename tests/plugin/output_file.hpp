#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "plugin/fixtures.hpp"

namespace residual::test {

/// A file that does not exist yet, and is removed afterwards.
class OutputFile {
 public:
  ~OutputFile() { std::filesystem::remove_all(directory_.get()); }

  std::string path() const { return directory_.get() + std::string("/records"); }

  std::vector<std::string> lines() const {
    std::ifstream file(path());
    std::vector<std::string> all;
    for (std::string line; std::getline(file, line);) all.push_back(line);
    return all;
  }

 private:
  Ref<gchar> directory_{g_dir_make_tmp(nullptr, nullptr)};
};

}  // namespace residual::test
