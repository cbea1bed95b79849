#include "namesakes.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "support/path_tails.hpp"
#include "support/printable.hpp"

namespace perfhost::diff {

namespace {

using Cells = std::vector<KeyCell>;

struct Namesake {
  std::string path;
  std::vector<Weight> weights;
};

std::string mark_of(const std::string& path, std::size_t parts) {
  return parts == 0 || path.empty() ? "" : " (" + printable(tail_of(path, parts)) + ")";
}

// For each, how many parts of its path it takes until no recording has another that ends so. The
// fewest are best, since folders may change between runs.
std::vector<std::size_t> parts_needed(const std::vector<Namesake>& namesakes) {
  std::vector<std::size_t> needed(namesakes.size());
  for (std::size_t parts = 0; std::ranges::count(needed, parts) != 0; ++parts) {
    const auto tail = [&](const Namesake& each) {
      return parts == 0 ? "" : tail_of(each.path, parts);
    };
    std::set<std::pair<std::size_t, std::string_view>> seen;  // With their recordings.
    std::set<std::string_view> shared;
    for (const auto& each : namesakes) {
      for (std::size_t file = 0; file < each.weights.size(); ++file) {
        if (each.weights[file].samples != 0 && !seen.emplace(file, tail(each)).second)
          shared.insert(tail(each));
      }
    }
    for (std::size_t index = 0; index < needed.size(); ++index) {
      if (needed[index] == parts && shared.contains(tail(namesakes[index]))) ++needed[index];
    }
  }
  return needed;
}

}  // namespace

void set_source(KeyCell& cell, std::string_view path) {
  cell.source_path = path;
  for (auto parts = std::ranges::count(path, '/') + 1; !path.empty() && parts != 0; --parts) {
    const auto mark = mark_of(cell.source_path, static_cast<std::size_t>(parts));
    if (!cell.text.ends_with(mark) || !cell.label.ends_with(mark)) continue;
    for (auto* text : {&cell.text, &cell.label}) text->resize(text->size() - mark.size());
    return;
  }
}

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
    const auto needed = parts_needed(namesakes);
    for (auto parts = needed.begin(); const auto& [path, weights] : namesakes) {
      auto cells = shared_cells;
      const auto ending = mark_of(path, *parts++);
      cells[symbol].text += ending;
      cells[symbol].label += ending;
      auto& sums = comparison.rows.try_emplace(std::move(cells), weights.size()).first->second;
      for (std::size_t file = 0; file < weights.size(); ++file) sums[file] += weights[file];
    }
  }
}

}  // namespace perfhost::diff
