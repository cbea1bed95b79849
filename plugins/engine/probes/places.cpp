#include "engine/probes/places.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <perfhost/plugin.hpp>
#include <ranges>
#include <set>

#include "engine/probes/refusal.hpp"
#include "engine/probes/source_text.hpp"
#include "engine/probes/storage.hpp"
#include "engine/symbols/code/disassembler.hpp"
#include "system/sysfs.hpp"

namespace perfhost::probes {
namespace {

// The kernel plants a uprobe wherever it is told to, and one inside an instruction corrupts it.
void require_instruction(const Program& program, std::uint64_t address) {
  if (program.file() == nullptr) return;
  if (program.code_at(address).empty()) {
    throw Error(fmt::format("{} has no code at {:#x}", program.name(), address));
  }
  const auto* function = program.function_at(address);
  if (function == nullptr || function->size == 0) return;
  const symbols::Code code{
      .bytes = std::string(program.code_at(function->address).substr(0, function->size)),
      .address = function->address,
      .machine = static_cast<std::uint16_t>(program.machine())};
  for (const auto& instruction : annotation::disassemble(code, annotation::Syntax::att)) {
    const std::uint64_t inside = address - instruction.address;
    if (inside == 0 || inside >= instruction.bytes.size()) continue;
    const auto name = program.plain_name(*function);
    throw Error(fmt::format("{}+{} is inside the instruction at {}+{}", name,
                            address - function->address, name,
                            instruction.address - function->address));
  }
}

Place place_at(Program& program, std::uint64_t address, std::string function) {
  require_instruction(program, address);
  auto* sources = program.sources();
  return {address, std::move(function),
          sources != nullptr ? sources->scopes_at(address) : Scopes()};
}

std::vector<Place> find_offsets(Program& program, const Point& point) {
  auto places = find_entries(program, point.function, point.file, false);
  for (auto& place : places) {
    const auto* symbol = program.function_at(place.address);
    const std::uint64_t address = place.address + point.offset;
    if (address < place.address || program.function_at(address) != symbol) {
      throw Error(fmt::format("{} ends before offset {}", place.function, point.offset));
    }
    place = place_at(program, address, place.function);
  }
  return places;
}

// As in perf, blanks do not count.
bool matches_line(const std::string& pattern, std::string line) {
  std::erase(line, ' ');
  return kernel::matches_glob(pattern, line);
}

void add_lines(SourceIndex& sources, const Point& point, const Search& search,
               const std::vector<Place>& functions, std::vector<Place>& places) {
  const auto start =
      functions.empty() ? SourcePlace{point.file} : functions[0].owner()->declared_at();
  std::map<std::string_view, annotation::SourceFile> files;
  const auto accepts = [&](const Entry& unit, SourcePlace source) {
    if (point.line) return source.line == start.line + *point.line;
    auto file = files.find(source.path);
    if (file == files.end()) {
      file =
          files.emplace(source.path, open_source(sources, unit, source.path, search.source_folder))
              .first;
    }
    const auto text = line_of(file->second, source.line);
    if (const auto refusal = file->second.refusal(); !refusal.empty()) throw Error(refusal);
    return matches_line(point.line_pattern, text.value_or(""));
  };
  for (auto& line : find_lines(sources, std::string(start.path), functions, accepts)) {
    if (search.with_inlined || !line.place.owner()->is_inlined()) {
      places.push_back(std::move(line.place));
    }
  }
}

std::vector<Place> find_on_lines(Program& program, const Point& point, const Search& search) {
  auto& sources = program.require_sources("lines");
  std::vector<Place> places;
  if (point.function.empty()) {
    add_lines(sources, point, search, {}, places);
  } else {
    // Overloads share a name, but each counts lines from its own declaration.
    std::map<std::pair<std::string_view, std::uint32_t>, std::vector<Place>> definitions;
    for (auto& entry : find_entries(program, point.function, point.file, search.with_inlined)) {
      if (entry.owner() == nullptr) continue;
      const auto [path, line] = entry.owner()->declared_at();
      definitions[{path, line}].push_back(std::move(entry));
    }
    for (const auto& [start, copies] : definitions)
      add_lines(sources, point, search, copies, places);
  }
  if (places.empty()) {
    throw Refusal(Refusal::Cause::no_place, point.text,
                  fmt::format("no code starts at '{}': -L {} shows the lines that can be probed",
                              point.text, point.function.empty() ? point.file : point.function));
  }
  std::ranges::stable_sort(places, {}, &Place::address);
  places.erase(std::ranges::unique(places, {}, &Place::address).begin(), places.end());
  return places;
}

// Unoptimised code describes its parameters only where its prologue will put them.
void skip_prologue(SourceIndex& sources, Place& place) {
  const auto function = place.scopes.front();
  if (place.owner()->is_inlined() || !needs_prologue(function)) return;
  auto statements = sources.statements_of(function.unit());
  std::erase_if(statements, [&](const Statement& each) {
    return each.address <= place.address || !function.covers(each.address);
  });
  if (statements.empty()) return;
  const auto marked = std::ranges::find_if(statements, &Statement::ends_prologue);
  place.address = (marked != statements.end() ? *marked : statements.front()).address;
  place.scopes = {function};
  descend(place.scopes, place.address, false);
}

std::vector<Place> find_anywhere(Program& program, const Point& point, const Search& search) {
  if (point.address) {
    const std::uint64_t address = *point.address + point.offset;
    return {place_at(program, address, fmt::format("abs_{:x}", address))};
  }
  if (point.offset != 0) return find_offsets(program, point);
  if (point.function.empty() || point.line.value_or(0) != 0 || !point.line_pattern.empty()) {
    return find_on_lines(program, point, search);
  }
  return find_entries(program, point.function, point.file, search.with_inlined);
}

void keep_returning(std::vector<Place>& places, const Program& program, const Point& point,
                    const Search& search) {
  if (point.address) {
    // Elsewhere the kernel would take another word on the stack for the return address.
    const auto* function = program.function_at(places.front().address);
    if (function != nullptr && function->address != places.front().address) {
      throw Error("%return needs the address at which a function starts");
    }
    return;
  }
  const std::size_t inlined = std::erase_if(places, [](const Place& place) {
    return place.owner() != nullptr && place.owner()->is_inlined();
  });
  if (places.empty()) throw Error(point.function + " is always inlined, so it never returns");
  if (inlined != 0) {
    search.warn(fmt::format("%return misses {} inlined copies of {}", inlined, point.function));
  }
}

void warn_of_folding(const std::vector<Place>& places, const Program& program,
                     const Search& search) {
  std::set<std::set<std::string>> groups;
  for (const auto& place : places) {
    std::set<std::string> names;
    for (const auto& each : program.folded_at(place.address)) {
      names.insert(program.plain_name({each.name}));
    }
    if (names.size() > 1 && groups.insert(names).second) {
      search.warn(fmt::format("these share their code, so a probe in one fires for all: {}",
                              fmt::join(names, ", ")));
    }
  }
}

}  // namespace

const Entry* Place::owner() const {
  for (const auto& scope : std::views::reverse(scopes)) {
    if (scope.is_function()) return &scope;
  }
  return nullptr;
}

std::vector<Place> find_places(Program& program, const Point& point, const Search& search) {
  auto places = find_anywhere(program, point, search);
  if (point.on_return) keep_returning(places, program, point, search);
  warn_of_folding(places, program, search);
  for (auto& place : places) {
    if (!place.is_entry) continue;
    const auto aliases =
        std::ranges::equal_range(program.symbols(), place.address, {}, &Symbol::address);
    if (std::ranges::any_of(aliases, &Symbol::is_indirect)) {
      search.warn(
          fmt::format("{0} is an indirect function, so this probes the code that chooses "
                      "its implementation: -F '*{0}*' may list those",
                      place.function));
    }
    if (search.for_variables && !place.scopes.empty()) skip_prologue(*program.sources(), place);
  }
  return places;
}

}  // namespace perfhost::probes
