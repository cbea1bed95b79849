#include "listings.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace perfhost::html {
namespace {

using Cost = Listing::Cost;

// By event and key.
using Costs = std::map<std::uint32_t, boost::unordered_flat_map<std::uint32_t, Cost>>;

Costs costs_by(const samples::NamedStacks::Labeller& key_of, const samples::NamedStacks& tree,
               const samples::Recursion& recursion, std::span<const samples::PathCost> paths) {
  const auto is_recursive = recursion.find(key_of);
  Costs costs;
  for (const auto& path : paths) {
    if (path.node == CallTree::root || path.total.samples == 0) continue;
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

// Moves the self cost of each inlined call to the code that holds it. False if there is none.
bool fold_inlined(const Profile& profile, const samples::NamedStacks& tree,
                  std::vector<samples::PathCost>& paths) {
  Memo are_inlined;
  ById<Weight> carried;
  bool has_any = false;
  // Callees come after their callers, within each event.
  for (auto& path : std::views::reverse(paths)) {
    path.self += std::exchange(carried[path.node], {});
    if (path.node == CallTree::root) continue;
    const auto& node = tree[path.node];
    if (are_inlined.get(node.label, [&] { return samples::is_inlined(profile, node.label); }) == 0)
      continue;
    carried[node.caller] += std::exchange(path.self, {});
    path.total = {};
    has_any = true;
  }
  return has_any;
}

// Those with a fiftieth of the listing's own cost, and no more than a screenful.
void keep_hottest_instructions(Listing& listing) {
  constexpr std::size_t most = 12;
  constexpr std::uint64_t smallest_part = 50;
  auto& all = listing.instructions;
  std::uint64_t whole = 0;
  for (const auto& each : all) whole += each.self;
  std::erase_if(all, [&](const auto& each) { return each.self < whole / smallest_part; });
  std::ranges::stable_sort(all, std::greater(), &Listing::HotInstruction::self);
  all.resize(std::min(all.size(), most));
}

// By event and location.
std::map<std::uint32_t, std::map<std::uint32_t, std::uint64_t>> self_costs(
    const samples::NamedStacks& tree, std::span<const samples::PathCost> paths,
    const auto& is_wanted) {
  std::map<std::uint32_t, std::map<std::uint32_t, std::uint64_t>> costs;
  for (const auto& path : paths) {
    if (path.node != CallTree::root && path.self.period != 0 && is_wanted(tree[path.node].label))
      costs[path.event][tree[path.node].label] += path.self.period;
  }
  return costs;
}

void add_listings(const Profile& profile, const samples::NamedStacks::Labeller& function_at,
                  const samples::NamedStacks& tree, const samples::Recursion& recursion,
                  std::span<const samples::PathCost> costs, std::size_t count, bool with_inlined,
                  std::vector<Listing>& listings) {
  std::map<std::uint32_t, std::set<std::uint32_t>> hot_by_event;
  std::set<std::uint32_t> hot;
  for (const auto& [event, by_function] : costs_by(function_at, tree, recursion, costs)) {
    hot_by_event[event] = hottest(by_function, count);
    hot.insert(hot_by_event[event].begin(), hot_by_event[event].end());
  }

  // A function, a path and a line, each with a location. The first stands for all that is not
  // listed.
  using Place = std::tuple<std::uint32_t, std::string_view, std::uint32_t>;
  std::vector<std::pair<Place, std::uint32_t>> places{{{no_id, "", 0}, 0}};
  std::map<Place, std::size_t> place_ids;
  Memo by_location;
  const auto place_of = [&](std::uint32_t location) {
    return by_location.get(location, [&]() -> std::size_t {
      const std::uint32_t function = function_at(location);
      if (!hot.contains(function)) return 0;
      const auto source = profile.source_line(location);
      const auto [entry, is_new] = place_ids.try_emplace(
          {function, source.line != 0 ? source.path : "", source.line}, places.size());
      if (is_new) places.emplace_back(entry->first, location);
      return entry->second;
    });
  };

  auto by_instruction = self_costs(tree, costs, place_of);
  for (const auto& [event, by_place] : costs_by(place_of, tree, recursion, costs)) {
    std::map<std::pair<std::uint32_t, std::string_view>, Listing> grouped;
    for (const auto& [place, cost] : by_place) {
      const auto& [function, path, line] = places[place].first;
      if (!hot_by_event[event].contains(function)) continue;
      const Listing empty{event, function, with_inlined, std::string(path), places[place].second};
      grouped.try_emplace({function, path}, empty).first->second.lines[line] = cost;
    }
    for (const auto& [location, self] : by_instruction[event]) {
      const auto& [function, path, line] = places[place_of(location)].first;
      if (const auto listing = grouped.find({function, path}); listing != grouped.end())
        listing->second.instructions.push_back({line, location, self});
    }
    for (auto& [key, listing] : grouped) {
      keep_hottest_instructions(listing);
      listings.push_back(std::move(listing));
    }
  }
}

}  // namespace

std::vector<Listing> list_hot_functions(const Profile& profile, samples::Functions& functions,
                                        const samples::NamedStacks& tree,
                                        std::vector<samples::PathCost> costs, std::size_t count) {
  std::vector<Listing> listings;
  if (count == 0) return listings;
  const samples::Recursion recursion(tree);
  const auto function_at = [&](std::uint32_t location) { return functions.at(location); };
  add_listings(profile, function_at, tree, recursion, costs, count, true, listings);
  if (!fold_inlined(profile, tree, costs)) return listings;
  // An inlined copy must not make a later call of the function look like recursion.
  const auto none = static_cast<std::uint32_t>(functions.all().size());
  Memo holders;
  const auto holder_at = [&](std::uint32_t location) {
    return holders.get(location, [&] {
      return samples::is_inlined(profile, location) ? none : functions.at(location);
    });
  };
  add_listings(profile, holder_at, tree, recursion, costs, count, false, listings);
  return listings;
}

}  // namespace perfhost::html
