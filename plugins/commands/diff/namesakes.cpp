#include "namesakes.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace perfhost::diff {

namespace {

using Cells = std::vector<KeyCell>;

struct Namesake {
  std::string path;
  std::vector<Weight> weights;
};

using Mark = std::string (*)(const std::string& path);

// From the shortest.
constexpr auto marks =
    std::to_array<Mark>({[](const std::string&) { return std::string(); },
                         [](const std::string& path) { return path.substr(path.rfind('/') + 1); },
                         [](const std::string& path) { return path; }});

bool tells_apart(Mark mark, const std::vector<Namesake>& namesakes) {
  std::set<std::pair<std::size_t, std::string>> seen;  // With their recordings.
  for (const auto& [path, weights] : namesakes) {
    for (std::size_t file = 0; file < weights.size(); ++file) {
      if (weights[file].samples != 0 && !seen.emplace(file, mark(path)).second) return false;
    }
  }
  return true;
}

}  // namespace

void settle_namesakes(Comparison& comparison) {
  const auto symbol = static_cast<std::size_t>(
      std::ranges::find(comparison.keys, "symbol", &KeyColumn::name) - comparison.keys.begin());
  const auto has_file = [&](const auto& row) { return !row.first[symbol].source_path.empty(); };
  if (symbol == comparison.keys.size() || std::ranges::none_of(comparison.rows, has_file)) return;
  std::map<Cells, std::vector<Namesake>> by_cells;
  for (auto& [own_cells, weights] : std::exchange(comparison.rows, {})) {
    auto cells = own_cells;
    auto path = std::exchange(cells[symbol].source_path, {});
    by_cells[std::move(cells)].push_back({std::move(path), std::move(weights)});
  }
  for (const auto& [shared_cells, namesakes] : by_cells) {
    const Mark mark = *std::ranges::find_if(
        marks, [&all = namesakes](Mark each) { return tells_apart(each, all); });
    for (const auto& [path, weights] : namesakes) {
      auto cells = shared_cells;
      const auto ending = mark(path).empty() ? "" : " (" + mark(path) + ")";
      cells[symbol].text += ending;
      cells[symbol].label += ending;
      auto& sums = comparison.rows.try_emplace(std::move(cells), weights.size()).first->second;
      for (std::size_t file = 0; file < weights.size(); ++file) sums[file] += weights[file];
    }
  }
}

}  // namespace perfhost::diff
