#include <algorithm>
#include <map>
#include <perfhost/plugin.hpp>
#include <perfhost/suggest.hpp>

#include "engine/probes/name_filter.hpp"
#include "engine/probes/places.hpp"
#include "engine/probes/refusal.hpp"
#include "support/printable.hpp"
#include "system/sysfs.hpp"

namespace perfhost::probes {
namespace {

// What a compiler split off a function. It is reached through the entry, which counts the call.
bool is_fragment(const Symbol* symbol) {
  return symbol != nullptr &&
         (symbol->name.find(".cold") != std::string::npos ||
          symbol->name.find(".part.") != std::string::npos || symbol->name.starts_with("__pfx_"));
}

// GCC describes a fragment that it has put back as a call made by the declaration.
bool is_rejoined_fragment(const Scopes& scopes) {
  const auto& call = scopes.back();
  return call.called_at() == call.declared_at() &&
         std::any_of(scopes.begin(), scopes.end() - 1,
                     [&](const Entry& outer) { return outer.declaration() == call.declaration(); });
}

class EntryFinder {
 public:
  EntryFinder(Program& program, const std::string& pattern)
      : program_(program), pattern_(pattern), innermost_(innermost_name(pattern)) {}

  void add_described(const Scopes& scopes) {
    const auto& function = scopes.back();
    const auto& name = matching_name(function);
    const auto start = name.empty() ? std::nullopt : function.start();
    if (!start || program_.code_at(*start).empty() ||
        !program_.sources()->owns_code(scopes.front()) ||
        (function.is_inlined() ? is_rejoined_fragment(scopes)
                               : is_fragment(program_.function_at(*start)))) {
      return;
    }
    places.try_emplace(*start, Place{*start, name, scopes, true});
  }

  // DWARF knows a function by one name, and its callers may by another.
  void add_symbol(const Symbol& symbol) {
    const bool is_exact = symbol.name == pattern_;
    if (!symbol.is_function || (!is_exact && is_fragment(&symbol))) return;
    auto name = program_.plain_name(symbol);
    if (!is_exact && !names_function(pattern_, name)) return;
    auto* sources = program_.sources();
    auto scopes = sources != nullptr ? sources->scopes_at(symbol.address) : Scopes();
    if (!scopes.empty() && describes_another(scopes.front(), symbol)) scopes.clear();
    if (!scopes.empty()) scopes.erase(scopes.begin() + 1, scopes.end());
    places.try_emplace(symbol.address, Place{symbol.address, std::move(name), scopes, true});
  }

  std::map<std::uint64_t, Place> places;

 private:
  bool describes_another(const Entry& function, const Symbol& symbol) const {
    const auto* own =
        symbols::match_name(*function.get(), program_.folded_at(symbol.address)).symbol;
    return own != nullptr && program_.plain_name({own->name}) != program_.plain_name(symbol);
  }

  // Empty unless it matches. Scopes are slow to find, so the last part is compared first.
  const std::string& matching_name(const Entry& function) {
    const auto declaration = function.declaration();
    const auto [known, is_new] = names_.try_emplace(declaration.get()->addr);
    if (!is_new || declaration.name().empty()) return known->second;
    const bool is_linked_so = function.text(DW_AT_linkage_name) == pattern_;
    if (is_linked_so || kernel::is_glob(innermost_) ||
        innermost_name(declaration.name()) == innermost_) {
      auto name = declaration.qualified_name();
      if (is_linked_so || names_function(pattern_, name)) known->second = std::move(name);
    }
    return known->second;
  }

  Program& program_;
  const std::string& pattern_;
  std::string innermost_;
  std::unordered_map<const void*, std::string> names_;
};

[[noreturn]] void refuse_function(const Program& program, const std::string& function) {
  std::vector<std::string> names;
  for (const auto& symbol : program.symbols()) {
    if (symbol.is_function && !is_fragment(&symbol)) names.push_back(program.plain_name(symbol));
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  throw Refusal(Refusal::Cause::no_place, function,
                program.name() + ": " + unknown_name_message("function", function, names));
}

}  // namespace

std::vector<Place> find_entries(Program& program, const std::string& function,
                                const std::string& file, bool with_inlined) {
  EntryFinder finder(program, function);
  if (auto* sources = file.empty() ? program.sources() : &program.require_sources("files")) {
    for (const auto& unit : sources->units()) {
      SourceIndex::for_each_function(unit, [&](const Scopes& scopes) {
        if (with_inlined || scopes.size() == 1) finder.add_described(scopes);
      });
    }
  }
  for (const auto& symbol : program.symbols()) finder.add_symbol(symbol);
  if (finder.places.empty()) refuse_function(program, function);
  std::vector<Place> places;
  for (auto& [address, place] : finder.places) {
    if (!file.empty() &&
        (place.scopes.empty() || !names_file(file, place.scopes.back().declared_at().path))) {
      continue;
    }
    if (!place.scopes.empty()) descend(place.scopes, address, false);
    place.function = printable(place.function);
    places.push_back(std::move(place));
  }
  if (places.empty()) {
    throw Refusal(Refusal::Cause::no_place, function + "@" + file,
                  "no function '" + function + "' is defined in " + file);
  }
  return places;
}

}  // namespace perfhost::probes
