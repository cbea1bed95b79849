#include "engine/model/function_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "engine/model/function_names.hpp"
#include "engine/symbols/store/stored_places.hpp"
#include "support/printable.hpp"

namespace perfhost::model {
namespace {

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// What a store says of the function at a location. Null for any other.
const StoredFrame* stored_frame_at(const Catalog& catalog, LocationId id) {
  const auto& location = catalog.locations[id];
  const auto* places =
      dynamic_cast<const symbols::StoredPlaces*>(catalog.files[location.file].binary.get());
  return places != nullptr ? places->frame_at(location.address, location.inline_level) : nullptr;
}

// A line table gives the odd instruction to a neighbouring function, so the majority decides.
std::vector<symbols::SourceLine> in_commonest_file(std::vector<symbols::SourceLine> lines) {
  std::erase_if(lines, [](const auto& each) { return each.path.empty(); });
  std::map<std::string_view, std::size_t> votes;
  for (const auto& each : lines) ++votes[each.path];
  if (votes.empty()) return lines;
  const auto path =
      std::ranges::max_element(votes, {}, &decltype(votes)::value_type::second)->first;
  std::erase_if(lines, [&](const auto& each) { return each.path != path; });
  std::ranges::sort(lines, {}, &symbols::SourceLine::line);
  return lines;
}

// Gives endings to the names that are alike, wherever that makes a difference between them.
void refine(std::vector<std::string>& names,
            const std::function<std::string(std::size_t)>& ending) {
  std::map<std::string, std::vector<std::size_t>> alike;
  for (std::size_t index = 0; index < names.size(); ++index) alike[names[index]].push_back(index);
  for (const auto& [name, members] : alike) {
    if (members.size() == 1) continue;
    std::vector<std::string> endings(members.size());
    std::ranges::transform(members, endings.begin(), ending);
    if (std::ranges::count(endings, endings.front()) == std::ssize(endings)) continue;
    for (std::size_t at = 0; at < members.size(); ++at) names[members[at]] += endings[at];
  }
}

}  // namespace

// Bodies come first, so that copies find them.
void FunctionTable::sort_new_locations() {
  const auto first = static_cast<LocationId>(by_location_.size());
  names_.symbol_of(static_cast<LocationId>(catalog_.locations.size() - 1));  // Adds inlined ones.
  const auto end = static_cast<LocationId>(catalog_.locations.size());
  by_location_.resize(end, FunctionId::none());

  std::map<SymbolId, Function> bodies;
  for (LocationId id = first; id < end; ++id) {
    const SymbolId symbol = names_.symbol_of(id);
    if (names_.symbol(symbol).is_inlined || names_.symbol(symbol).is_unknown) continue;
    if (const auto known = bodies_.find(symbol); known != bodies_.end()) {
      by_location_[id] = known->second;
    } else {
      bodies.try_emplace(symbol, Function{symbol}).first->second.locations.push_back(id);
    }
  }
  const auto assign = [this](const Function& function, FunctionId id) {
    for (const LocationId location : function.locations) by_location_[location] = id;
  };
  for (const auto& [symbol, body] : bodies) assign(body, bodies_[symbol] = add_body(body));

  Copies copies;
  for (LocationId id = first; id < end; ++id) sort_inlined(id, copies);
  for (const auto& [site, copy] : copies) {
    const auto [entry, is_new] = inlined_statics_.try_emplace(site);
    assign(copy, is_new ? entry->second = add_copy(copy) : entry->second);
  }
}

// These may be very many, so each waits until it is asked for.
FunctionId FunctionTable::add_nameless(LocationId location) {
  const SymbolId symbol = names_.symbol_of(location);
  const auto [entry, is_new] = bodies_.try_emplace(symbol);
  if (is_new) entry->second = enter({symbol, {location}}, FunctionId::none());
  return by_location_[location] = entry->second;
}

// One symbol stands for all inlined functions of a name. Their linkage names tell overloads apart,
// and their lines static functions, of which each call has one.
void FunctionTable::sort_inlined(LocationId location, Copies& new_copies) {
  const auto [first, count] = names_.expand_inlines(location);
  if (count == 1) return;
  const auto& place = catalog_.locations[location];
  auto& binary = *source_of_names(catalog_, place);
  const std::uint64_t address = place.instruction();
  const auto calls = binary.inlined_calls_at(address);
  for (LocationId id = first; id < first + count - 1; ++id) {
    const SymbolId symbol = names_.symbol_of(id);
    const auto linkage_name = calls.at(id - first);
    if (stored_frame_at(catalog_, id) != nullptr) {
      // A store has neither linkage names nor lines, but says of each copy what it is.
      by_location_[id] = add_copy({symbol, {id}, linkage_name});
    } else if (const auto known = inlined_globals_.find({symbol, linkage_name});
               known != inlined_globals_.end()) {
      by_location_[id] = known->second;
    } else if (may_be_static(linkage_name, names_.symbol(symbol).name)) {
      const auto call = names_.source_line(LocationId(id + 1));
      const std::uint32_t declared_on = binary.line_of_callee(address, id - first);
      const CallSite site{symbol, names_.symbol_of(LocationId(id + 1)), call.path, call.line,
                          declared_on};
      new_copies.try_emplace({site, linkage_name}, Function{symbol, {}, linkage_name, declared_on})
          .first->second.locations.push_back(id);
    } else {
      by_location_[id] = add_copy({symbol, {id}, linkage_name});
      inlined_globals_[{symbol, linkage_name}] = by_location_[id];
    }
  }
}

FunctionId FunctionTable::add_body(Function body) {
  const auto& symbol = symbol_of(body);

  if (is_added(body)) return enter(std::move(body), FunctionId::none());
  // A JIT compiles a function again and again, and its names say where the function is.
  if (catalog_.files[symbol.file].kind == PERFHOST_FILE_JIT) {
    const auto& namesakes = by_name_[{symbol.file, symbol.name}];
    return namesakes.empty() ? enter(std::move(body), FunctionId::none()) : namesakes.front();
  }
  for (const auto name : {symbol.name, own_name(without_clone_ending(symbol.name))}) {
    const auto found = by_name_.find({symbol.file, name});
    if (found == by_name_.end()) continue;
    for (const FunctionId id : found->second) {
      if (!symbol_of(functions_[id]).is_inlined || !is_copy_of(functions_[id], body)) continue;
      const FunctionId adopted = id;
      std::erase(found->second, adopted);
      return enter(std::move(body), adopted);
    }
  }
  return enter(std::move(body), FunctionId::none());
}

FunctionId FunctionTable::add_copy(Function copy) {
  const auto& symbol = symbol_of(copy);
  auto best = FunctionId::none();
  for (const auto* index : {&by_name_, &by_own_name_}) {
    const auto found = index->find({symbol.file, symbol.name});
    if (found == index->end()) continue;
    for (const FunctionId id : found->second) {
      if (!is_copy_of(copy, functions_[id])) continue;
      if (clone_ending(linkage_name_of(functions_[id])).empty()) return id;
      best = std::min(best, id);
    }
  }
  return best != no_id ? best : enter(std::move(copy), FunctionId::none());
}

// As a new function, or in place of `id`.
FunctionId FunctionTable::enter(Function function, FunctionId id) {
  const auto& symbol = symbol_of(function);
  if (id == no_id) {
    id = static_cast<FunctionId>(functions_.size());
    functions_.emplace_back();
  }
  functions_[id] = std::move(function);
  if (symbol.is_unknown) return id;
  by_name_[{symbol.file, symbol.name}].push_back(id);
  if (symbol.is_inlined) return id;
  if (const auto own = own_name(source_name(id)); own != symbol.name) {
    by_own_name_[{symbol.file, own}].push_back(id);
  }
  return id;
}

// The caller has seen that their names fit.
bool FunctionTable::is_copy_of(Function& copy, Function& other) {
  const auto* stored = stored_frame_at(catalog_, copy.locations.front());
  if (const auto* peer =
          stored != nullptr ? stored_frame_at(catalog_, other.locations.front()) : nullptr)
    return stored->parameters == peer->parameters && stored->declared_in == peer->declared_in;
  const auto own = linkage_name_of(copy);
  const auto theirs = linkage_name_of(other);
  if (clone_ending(theirs).find(".cold") != theirs.npos) return false;
  if (is_mangled(own)) {
    if (symbol_of(copy).name != symbol_of(other).name) return false;
    if (own != theirs && parameters_of(copy) != parameters_of(other)) return false;
    if (!may_be_static(own, symbol_of(copy).name)) return true;
  }
  if (!is_mangled(own) && other.declared_on != 0 && copy.declared_on != other.declared_on)
    return false;
  const auto& lines = lines_of(copy);
  const auto& whole = lines_of(other);
  if (is_mangled(own) || !is_mangled(theirs)) {
    return lines.path == whole.path || lines.path.empty() || whole.path.empty();
  }
  // GCC gives an inlined static function of C++ neither its scope nor its parameters.
  return lines.path == whole.path && lines.first <= whole.last && whole.first <= lines.last;
}

std::string_view FunctionTable::linkage_name_of(Function& function) {
  if (function.linkage_name) return *function.linkage_name;
  if (symbol_of(function).is_unknown || is_added(function)) return {};
  const auto& place = catalog_.locations[function.locations.front()];
  const auto found = source_of_names(catalog_, place)->function_at(place.instruction());
  if (!found) return {};
  const auto aliases = found->aliases;
  return function.linkage_name.emplace(
      (aliases.size() == 1 ? aliases.data() : names_.demangler().choose(aliases).symbol)->name);
}

std::string_view FunctionTable::source_name(FunctionId id) const {
  const auto name = symbol_of(functions_[id]).name;
  return is_added(functions_[id]) ? name : without_clone_ending(name);
}

std::string_view FunctionTable::parameters(FunctionId id) { return parameters_of(functions_[id]); }

std::string_view FunctionTable::parameters_of(Function& function) {
  if (const auto* stored = stored_frame_at(catalog_, function.locations.front()))
    return stored->parameters;
  const auto linkage_name = linkage_name_of(function);
  const auto [entry, is_new] = parameters_.try_emplace(linkage_name);
  if (is_new) {
    entry->second = texts_.emplace_back(
        model::parameters_of(names_.demangler(), linkage_name, symbol_of(function).name));
  }
  return entry->second;
}

// Its own lines, and never those inlined in it, at a few places along its code.
std::vector<symbols::SourceLine> FunctionTable::lines_of_body(const Function& function) {
  constexpr std::uint64_t steps = 16;
  const auto& symbol = symbol_of(function);
  std::vector<Location> places;
  for (const LocationId id : function.locations) {
    if (places.size() < steps) places.push_back(catalog_.locations[id]);
  }
  // Only these are matched by their lines. The recording's own symbols have no other places.
  if (function.linkage_name && is_mangled(*function.linkage_name) &&
      may_be_static(*function.linkage_name, symbol.name)) {
    for (std::uint64_t step = 0; step < steps; ++step) {
      places.push_back({symbol.start + symbol.length * step / steps, symbol.file});
    }
  }
  std::vector<symbols::SourceLine> lines;
  for (const auto& place : places) {
    auto* binary = source_of_names(catalog_, place);
    if (binary == nullptr) continue;
    const std::uint64_t address = place.instruction();
    const std::size_t calls = binary->inlined_calls_at(address).size();
    lines.push_back(calls == 0 ? binary->line_at(address) : binary->call_site(address, calls - 1));
  }
  return lines;
}

const FunctionTable::Lines& FunctionTable::lines_of(Function& function) {
  if (function.lines) return *function.lines;
  const bool is_inlined = symbol_of(function).is_inlined;
  std::vector<symbols::SourceLine> lines;
  if (is_inlined) {
    for (const LocationId id : function.locations) lines.push_back(names_.source_line(id));
  } else {
    linkage_name_of(function);
    lines = lines_of_body(function);
  }
  for (auto& each : lines) each.path = tidy(each.path);
  lines = in_commonest_file(std::move(lines));
  if (lines.empty()) return function.lines.emplace(Lines());
  const std::uint32_t middle = lines[lines.size() / 2].line;
  return function.lines.emplace(is_inlined
                                    ? Lines{lines[0].path, middle, middle}
                                    : Lines{lines[0].path, lines.front().line, lines.back().line});
}

// Each compilation unit reaches a header by a path of its own, such as "a/../b.h".
std::string_view FunctionTable::tidy(std::string_view path) {
  const auto [entry, is_new] = tidy_paths_.try_emplace(path);
  if (is_new) entry->second = texts_.emplace_back(std::filesystem::path(path).lexically_normal());
  return entry->second;
}

std::string_view FunctionTable::distinct_name(FunctionId id) {
  const auto& symbol = symbol_of(functions_[id]);
  if (symbol.is_unknown) return symbol.name;
  const auto& namesakes = by_name_.at({symbol.file, symbol.name});
  if (namesakes.size() == 1) return symbol.name;
  if (auto& function = functions_[id]; is_added(function)) {
    auto name = fmt::format("{}{}", symbol.name, names_.ending_of(function.symbol));
    if (name != function.distinct_name)
      function.distinct_name = texts_.emplace_back(std::move(name));
    return function.distinct_name;
  }
  if (functions_[namesakes.back()].distinct_name.empty()) name_apart(namesakes);
  return functions_[id].distinct_name;
}

void FunctionTable::name_apart(std::span<const FunctionId> namesakes) {
  const auto in_brackets = [](std::string_view text) {
    return text.empty() ? "" : fmt::format(" ({})", printable(std::string(text)));
  };
  const auto function = [&](std::size_t index) -> Function& {
    return functions_[namesakes[index]];
  };
  std::vector names(namesakes.size(), std::string(symbol_of(function(0)).name));
  refine(names, [&](std::size_t index) { return std::string(parameters_of(function(index))); });
  refine(names, [&](std::size_t index) {
    return printable(std::string(clone_ending(linkage_name_of(function(index)))));
  });
  refine(names,
         [&](std::size_t index) { return in_brackets(last_part(lines_of(function(index)).path)); });
  refine(names, [&](std::size_t index) { return in_brackets(lines_of(function(index)).path); });
  refine(names, [&](std::size_t index) {
    const auto& symbol = symbol_of(function(index));
    return in_brackets(symbol.is_inlined ? "inlined" : fmt::format("{:#x}", symbol.start));
  });
  refine(names,
         [&](std::size_t index) { return fmt::format(" (line {})", function(index).declared_on); });
  for (std::size_t index = 0; index < names.size(); ++index) {
    function(index).distinct_name = texts_.emplace_back(std::move(names[index]));
  }
}

}  // namespace perfhost::model
