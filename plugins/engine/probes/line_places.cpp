#include <algorithm>
#include <map>
#include <set>

#include "engine/probes/name_filter.hpp"
#include "engine/probes/places.hpp"
#include "support/printable.hpp"

namespace perfhost::probes {
namespace {

// Optimising GCC marks each copy of a statement once. Others mark each return to its line too.
bool marks_each_copy(const Entry& unit) {
  const auto producer = unit.text(DW_AT_producer);
  const auto level = producer.rfind(" -O");
  return producer.starts_with("GNU") && level != std::string_view::npos &&
         !producer.substr(level).starts_with(" -O0");
}

// A line often starts at the very address of a call that was inlined into it.
void drop_inner_calls(Scopes& scopes, const SourcePlace& source) {
  auto owner = scopes.end();
  for (auto scope = scopes.begin(); scope != scopes.end(); ++scope) {
    if (!scope->is_function()) continue;
    const auto [path, line] = scope->declared_at();
    if (path == source.path && line <= source.line &&
        (owner == scopes.end() || line >= owner->declared_at().line)) {
      owner = scope;
    }
  }
  if (owner == scopes.end()) return;
  scopes.erase(std::find_if(owner + 1, scopes.end(), std::mem_fn(&Entry::is_function)),
               scopes.end());
}

class LineFinder {
 public:
  LineFinder(SourceIndex& sources, const std::vector<Place>& functions) : sources_(sources) {
    for (const auto& function : functions) {
      if (const auto* owner = function.owner()) wanted_.insert(owner->get()->addr);
      if (!function.scopes.empty()) units_.insert(function.scopes.front().unit().get()->addr);
    }
  }

  bool wants(const Entry& unit) const {
    return units_.empty() || units_.contains(unit.get()->addr);
  }

  void add(const Statement& statement, bool takes_copies) {
    Place place{.address = statement.address, .scopes = sources_.scopes_at(statement.address)};
    drop_inner_calls(place.scopes, statement.place);
    const auto* owner = place.owner();
    if (owner == nullptr || (!wanted_.empty() && !wanted_.contains(owner->get()->addr))) return;
    const auto [first, is_new] =
        columns_.try_emplace({owner->get()->addr, statement.place.line}, statement.column);
    if (!is_new && (!takes_copies || first->second != statement.column)) return;
    if (!seen_.emplace(statement.address, statement.place.line).second) return;
    auto& name = names_[owner->get()->addr];
    if (name.empty()) name = printable(owner->qualified_name());
    place.function = name;
    place.is_entry = owner->start() == place.address;
    found.push_back({std::move(place), statement.place});
  }

  std::vector<LinePlace> found;

 private:
  SourceIndex& sources_;
  std::set<const void*> wanted_;
  std::set<const void*> units_;
  // Of each line's first statement, by function. The three parts of a `for` are one line.
  std::map<std::pair<const void*, std::uint32_t>, std::uint32_t> columns_;
  std::set<std::pair<std::uint64_t, std::uint32_t>> seen_;
  std::map<const void*, std::string> names_;
};

}  // namespace

std::vector<LinePlace> find_lines(
    SourceIndex& sources, const std::string& file, const std::vector<Place>& functions,
    const std::function<bool(const Entry& unit, SourcePlace)>& accepts) {
  LineFinder finder(sources, functions);
  const auto is_wanted = [&](std::string_view path) { return names_file(file, path); };
  for (const auto& unit : sources.units()) {
    if (!finder.wants(unit) || !sources.uses_file(unit, is_wanted)) continue;
    const bool takes_copies = marks_each_copy(unit);
    for (const auto& statement : sources.statements_of(unit)) {
      if (is_wanted(statement.place.path) && accepts(unit, statement.place)) {
        finder.add(statement, takes_copies);
      }
    }
  }
  return std::move(finder.found);
}

}  // namespace perfhost::probes
