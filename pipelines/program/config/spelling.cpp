#include "config/spelling.hpp"

#include <glib.h>

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace residual::runner {
namespace {

std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (g_ascii_tolower(letter) == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> near_match(const std::string& word,
                                      const std::vector<std::string>& choices) {
  std::optional<std::string> best;
  std::size_t least = SIZE_MAX;
  for (const std::string& choice : choices) {
    const std::size_t distance = edit_distance(word, choice);
    if (distance < least && 3 * distance <= std::max(word.size(), choice.size())) {
      best = choice;
      least = distance;
    }
  }
  return best;
}

}  // namespace residual::runner
