#include "engine/model/names.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "engine/symbols/store/embedded_symbols.hpp"
#include "support/path_tails.hpp"
#include "support/printable.hpp"

namespace perfhost::model {

symbols::Binary* source_of_names(const Catalog& catalog, const Location& location) {
  const auto& file = catalog.files[location.file];
  const auto* place = file.embedded ? file.embedded->find(location.instruction()) : nullptr;
  // The bounds of a nameless function alone must not keep a name from being found.
  if (place && (place->function.size != 0 || !place->frames.empty() || !place->rule.empty()))
    return file.embedded;
  if (file.fallback && !(file.binary && file.binary->function_at(location.instruction())) &&
      file.fallback->function_at(location.instruction()))
    return file.fallback.get();
  return file.binary.get();
}

std::optional<symbols::Function> nameless_function_at(const Catalog& catalog,
                                                      const Location& location) {
  const auto& file = catalog.files[location.file];
  const std::uint64_t address = location.instruction();
  const auto embedded = file.embedded ? file.embedded->nameless_function_at(address) : std::nullopt;
  return embedded || !file.binary ? embedded : file.binary->nameless_function_at(address);
}

void Names::prefetch(const Location& location) {
  auto* binary = catalog_.files[location.file].binary.get();
  if (binary == nullptr || catalog_.files[location.file].embedded != nullptr) return;
  const std::uint64_t address = location.instruction();
  if (with_inlines_) executor_.run_in_background([=] { binary->inlined_calls_at(address); });
  executor_.run_in_background([=] { binary->function_at(address); });
}

void Names::for_each_neighbourhood(
    std::span<const LocationId> locations,
    const std::function<void(std::span<const std::uint32_t>)>& visit) const {
  std::vector<std::uint32_t> indexes(locations.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  // Waking a thread costs as much as looking up a hundred locations.
  if (locations.size() < 256) return visit(indexes);
  boost::unordered_flat_map<std::pair<FileId, std::uint64_t>, std::uint32_t> numbers;
  std::vector<std::pair<std::pair<std::uint64_t, FileId>, std::vector<std::uint32_t>>> parts;
  for (const std::uint32_t index : indexes) {
    const auto& place = catalog_.locations[locations[index]];
    // Code that nothing names is scattered, and quickly done.
    const std::uint64_t stripe =
        catalog_.files[place.file].binary ? place.address >> symbols::stripe_bits : 0;
    const auto [entry, is_new] = numbers.try_emplace({place.file, stripe}, parts.size());
    if (is_new) parts.push_back({{stripe, place.file}, {}});
    parts[entry->second].second.push_back(index);
  }
  // The first stripes of all files come first, so that the files are loaded side by side.
  std::ranges::sort(parts, {}, &decltype(parts)::value_type::first);
  executor_.for_each_index(parts.size(), [&](std::size_t part) {
    auto& near = parts[part].second;
    std::vector<std::pair<std::uint64_t, std::uint32_t>> by_address;
    by_address.reserve(near.size());
    for (const std::uint32_t index : near)
      by_address.emplace_back(catalog_.locations[locations[index]].address, index);
    std::ranges::sort(by_address);
    std::ranges::copy(std::views::values(by_address), near.begin());
    visit(near);
  });
}

std::vector<Names::Finding> Names::look_up(LocationId first, LocationId end) {
  std::vector<LocationId> ids(end - first);
  std::iota(ids.begin(), ids.end(), first);
  std::vector<Finding> findings(ids.size());
  for_each_neighbourhood(ids, [&](std::span<const std::uint32_t> indexes) {
    for (const std::uint32_t index : indexes) {
      const auto& location = catalog_.locations[ids[index]];
      auto& [function, inlined_calls, twin] = findings[index];
      if (catalog_.files[location.file].binary) {
        auto& binary = *source_of_names(catalog_, location);
        function = binary.function_at(location.instruction());
        if (!function) function = nameless_function_at(catalog_, location);
        if (with_inlines_) inlined_calls = binary.inlined_calls_at(location.instruction());
      }
      if (!function)
        twin = catalog_.find({location.address, location.file, location.mode, !location.is_return});
    }
  });
  return findings;
}

// Ids are given out here, in the order of the locations, so they do not depend on the threads.
void Names::name_new_locations() {
  const auto first = static_cast<LocationId>(named_.size());
  const auto end = static_cast<LocationId>(catalog_.locations.size());
  const auto findings = look_up(first, end);
  named_.resize(end);
  for (LocationId id = first; id < end; ++id) name(id, findings[id - first]);
  for (const auto& name : std::set(new_namesakes_.begin(), new_namesakes_.end()))
    tell_apart(added_.at(name));
  new_namesakes_.clear();
}

void Names::tell_apart(std::span<const std::pair<SymbolId, std::string_view>> namesakes) {
  const auto paths = std::views::values(namesakes);
  const auto tails = distinct_tails(std::vector(paths.begin(), paths.end()));
  for (std::size_t index = 0; index < tails.size(); ++index) {
    auto ending = tails[index].empty() ? "" : " (" + printable(tails[index]) + ")";
    auto& known = endings_[namesakes[index].first];
    if (known != ending) known = function_names_.emplace_back(std::move(ending));
  }
}

void Names::name(LocationId id, const Finding& finding) {
  const auto& calls = finding.inlined_calls;
  const SymbolId function = function_symbol(id, finding);
  named_[id] = {function, {id, 1}};
  if (calls.empty()) return;
  named_[id].expansion = {static_cast<LocationId>(named_.size()),
                          static_cast<std::uint32_t>(calls.size() + 1)};
  auto location = catalog_.locations[id];
  for (std::size_t call = 0; call <= calls.size(); ++call) {
    ++location.inline_level;
    const auto level_id = static_cast<LocationId>(named_.size());
    catalog_.locations.push_back(location);
    named_.push_back(
        {call < calls.size() ? inlined_symbol(location, calls[call]) : function, {level_id, 1}});
  }
}

SymbolId Names::function_symbol(LocationId id, const Finding& finding) {
  const auto& location = catalog_.locations[id];
  Symbol symbol{.file = location.file, .mode = location.mode, .start = location.address};
  symbol.is_unknown = !finding.function || finding.function->aliases.empty();
  symbol.name = "[unknown]";
  if (!finding.function) {
    if (finding.twin < id) {
      const SymbolId twin = named_[finding.twin].symbol;
      if (symbols_[twin].is_unknown && symbols_[twin].length == 0) return twin;
    }
    return symbols_.add(symbol);
  }
  symbol.start = finding.function->start;
  auto& known = symbol.is_unknown ? nameless_ : functions_;
  const auto [entry, is_new] = known.try_emplace({symbol.start, location.file, location.mode});
  if (!is_new) return entry->second;
  symbol.length = finding.function->length;
  if (symbol.is_unknown) return entry->second = symbols_.add(symbol);
  const auto aliases = finding.function->aliases;
  const bool is_added = catalog_.files[location.file].is_added;
  symbol.name =
      function_names_.emplace_back(is_added ? printable(std::string_view(aliases.front().name))
                                            : demangler_.choose(aliases).name);
  entry->second = symbols_.add(symbol);
  if (is_added) {
    auto& namesakes = added_[{symbol.file, symbol.name}];
    namesakes.emplace_back(entry->second, source_line(id).path);
    if (namesakes.size() > 1) new_namesakes_.emplace_back(symbol.file, symbol.name);
  }
  return entry->second;
}

SymbolId Names::inlined_symbol(const Location& location, std::string_view mangled) {
  auto& known = inlined_symbols_.try_emplace({location.file, mangled.data()}, no_id).first->second;
  if (known != no_id) return known;
  const std::string_view name = function_names_.emplace_back(demangler_.demangle(mangled));
  const auto [entry, is_new] = inlined_functions_.try_emplace({location.file, name});
  if (is_new) {
    entry->second = symbols_.add(
        {.file = location.file, .mode = location.mode, .is_inlined = true, .name = name});
  } else {
    function_names_.pop_back();
  }
  return known = entry->second;
}

symbols::SourceLine Names::source_line(LocationId id) {
  const auto& location = catalog_.locations[id];
  auto* binary = source_of_names(catalog_, location);
  if (binary == nullptr) return {};
  // Each function but the innermost is at the line where it calls the one inside it.
  return location.inline_level <= 1
             ? binary->line_at(location.instruction())
             : binary->call_site(location.instruction(), location.inline_level - 2U);
}

const symbols::SourceStamp* Names::source_stamp(LocationId id) {
  const auto& location = catalog_.locations[id];
  const auto& binary = catalog_.files[location.file].binary;
  return binary ? binary->source_stamp(location.instruction(), source_line(id).path) : nullptr;
}

}  // namespace perfhost::model
