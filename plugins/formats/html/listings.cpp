#include "listings.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

namespace perfhost::html {
namespace {

constexpr std::uint32_t context_lines = 4;
constexpr std::size_t longest_line = 300;
constexpr std::uintmax_t largest_file = 32 << 20;

struct Cost {
  std::uint64_t self = 0;
  std::uint64_t total = 0;
};

// By event and key.
using Costs = std::map<std::uint32_t, boost::unordered_flat_map<std::uint32_t, Cost>>;

Costs costs_by(const samples::CallTree::Labeller& key_of, const samples::CallTree& tree,
               std::span<const samples::PathCost> paths) {
  const auto is_recursive = samples::find_recursion(tree, key_of);
  Costs costs;
  for (const auto& path : paths) {
    if (path.node == samples::CallTree::root) continue;
    auto& cost = costs[path.event][key_of(tree[path.node].label)];
    cost.self += path.self.period;
    if (!is_recursive[path.node]) cost.total += path.total.period;
  }
  return costs;
}

std::set<std::uint32_t> hottest(const Costs::mapped_type& costs, std::size_t count) {
  std::set<std::uint32_t> chosen;
  for (const auto measure : {&Cost::self, &Cost::total}) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> ranked;
    for (const auto& [function, cost] : costs) {
      if (cost.*measure != 0) ranked.emplace_back(cost.*measure, function);
    }
    std::ranges::sort(ranked, std::greater());
    ranked.resize(std::min(count, ranked.size()));
    for (const auto& [cost, function] : ranked) chosen.insert(function);
  }
  return chosen;
}

// Empty unless it is a regular file of a likely size: debug information may name anything.
std::vector<std::string> read_lines(const std::string& path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error || size == 0 || size > largest_file) return {};
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    lines.push_back(line.substr(0, std::min(line.find_last_not_of(" \t\r") + 1, longest_line)));
  }
  return lines;
}

std::vector<Listing::Line> with_context(const std::map<std::uint32_t, Cost>& costs,
                                        const std::vector<std::string>& text) {
  std::map<std::uint32_t, Listing::Line> lines;
  for (const auto& [number, cost] : costs) {
    lines[number] = {number, cost.self, cost.total};
  }
  for (const auto& [number, cost] : costs) {
    for (std::uint32_t near = number - std::min(number - 1, context_lines);
         near <= number + context_lines && near <= text.size(); ++near) {
      lines.try_emplace(near, Listing::Line{near}).first->second.text = text[near - 1];
    }
  }
  std::vector<Listing::Line> all;
  all.reserve(lines.size());
  for (auto& [number, line] : lines) all.push_back(std::move(line));
  return all;
}

}  // namespace

std::vector<Listing> list_hot_functions(const Profile& profile, samples::Functions& functions,
                                        const samples::CallTree& tree,
                                        std::span<const samples::PathCost> costs,
                                        std::size_t count) {
  std::map<std::uint32_t, std::set<std::uint32_t>> hot_by_event;
  std::set<std::uint32_t> hot;
  for (const auto& [event, by_function] :
       costs_by([&](std::uint32_t location) { return functions.at(location); }, tree, costs)) {
    hot_by_event[event] = hottest(by_function, count);
    hot.insert(hot_by_event[event].begin(), hot_by_event[event].end());
  }

  // A function, a path and a line. The first stands for all that is not listed.
  using Place = std::tuple<std::uint32_t, std::string_view, std::uint32_t>;
  std::vector<Place> places{{samples::no_id, "", 0}};
  std::map<Place, std::size_t> place_ids;
  samples::Memo by_location;
  const auto place_of = [&](std::uint32_t location) {
    return by_location.get(location, [&]() -> std::size_t {
      const std::uint32_t function = functions.at(location);
      const auto source = hot.contains(function) ? profile.source_line(location) : SourceLine{};
      if (source.line == 0) return 0;
      const auto [entry, is_new] =
          place_ids.try_emplace({function, source.path, source.line}, places.size());
      if (is_new) places.push_back(entry->first);
      return entry->second;
    });
  };

  std::vector<Listing> listings;
  std::map<std::string_view, std::vector<std::string>> texts;
  for (const auto& [event, by_place] : costs_by(place_of, tree, costs)) {
    std::map<std::pair<std::uint32_t, std::string_view>, std::map<std::uint32_t, Cost>> grouped;
    for (const auto& [place, cost] : by_place) {
      const auto& [function, path, line] = places[place];
      if (hot_by_event[event].contains(function)) grouped[{function, path}][line] = cost;
    }
    for (const auto& [key, lines] : grouped) {
      const std::string path(key.second);
      const auto [text, is_new] = texts.try_emplace(key.second);
      if (is_new) text->second = read_lines(path);
      listings.push_back({event, key.first, path, with_context(lines, text->second)});
    }
  }
  return listings;
}

}  // namespace perfhost::html
