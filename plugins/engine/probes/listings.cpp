#include "engine/probes/listings.hpp"

#include <fmt/format.h>

#include <perfhost/plugin.hpp>
#include <set>

#include "engine/probes/description.hpp"
#include "engine/probes/markers.hpp"
#include "engine/probes/source_text.hpp"
#include "engine/probes/storage.hpp"
#include "engine/probes/types.hpp"
#include "engine/probes/variable_ranges.hpp"
#include "support/printable.hpp"

namespace perfhost::probes {
namespace {

std::string joined(const std::set<std::string>& lines) {
  std::string text;
  for (const auto& line : lines) text.append(line) += '\n';
  return text;
}

// The copies of the first function of that name: each other has lines of its own.
std::vector<Place> first_definition(Program& program, const LineRange& range,
                                    const Search& search) {
  auto copies = find_entries(program, range.function, range.file, search.with_inlined);
  const bool is_folded = !program.folded_at(copies.front().address).empty();
  std::erase_if(copies, [](const Place& each) { return each.owner() == nullptr; });
  if (copies.empty() && is_folded) {
    throw Error(range.function + " was folded into another function, and has no lines of its own");
  }
  if (copies.empty()) throw Error("the debug information does not cover " + range.function);
  const auto start = copies.front().owner()->declared_at();
  if (std::erase_if(copies,
                    [&](const Place& each) { return each.owner()->declared_at() != start; })) {
    search.warn("several functions have that name, and this is the first: -L FILE shows any");
  }
  return copies;
}

bool is_readable(const Entry& variable, Program& program, const Place& place) {
  try {
    storage_of(variable, program, place);
    return true;
  } catch (const Unreadable&) {
    return false;
  }
}

}  // namespace

std::string list_functions(const Program& program, const NameFilter& filter, bool demangles) {
  std::set<std::string> names;
  for (const auto& symbol : program.symbols()) {
    if (!symbol.is_function) continue;
    auto name = demangles ? program.plain_name(symbol) : printable(symbol.name);
    if (filter(name)) names.insert(std::move(name));
  }
  return joined(names);
}

std::string list_markers(const Program& program, const NameFilter& filter) {
  std::set<std::string> names;
  for (const auto& marker : read_markers(program)) {
    auto name = printable(fmt::format("%{}:{}", marker.provider, marker.name));
    if (filter(name)) names.insert(std::move(name));
  }
  return joined(names);
}

std::string list_lines(Program& program, const LineRange& range, const Search& search) {
  auto& sources = program.require_sources("lines");
  const auto functions =
      range.function.empty() ? std::vector<Place>() : first_definition(program, range, search);
  const auto start =
      functions.empty() ? SourcePlace{range.file} : functions[0].owner()->declared_at();
  const auto lines =
      find_lines(sources, std::string(start.path), functions,
                 [&](const Entry&, SourcePlace each) { return each.line >= start.line; });
  if (lines.empty()) throw Error(fmt::format("{} has no code from {}", program.name(), start.path));
  const auto path = lines.front().source.path;
  std::set<std::uint32_t> probed;
  if (!functions.empty()) probed.insert(start.line);
  for (const auto& line : lines) {
    if (line.source.path == path) probed.insert(line.source.line);
  }
  auto file =
      open_source(sources, lines.front().place.scopes.front().unit(), path, search.source_folder);
  const std::uint32_t first = std::max(1U, start.line + range.first);
  const std::uint32_t last = range.last          ? start.line + *range.last
                             : functions.empty() ? UINT32_MAX
                                                 : *probed.rbegin();
  auto text = fmt::format("<{}{}{}:{}>\n", range.function, functions.empty() ? "" : "@",
                          file.path(), first - start.line);
  for (std::uint32_t number = first;; ++number) {
    const auto line = line_of(file, number);
    if (const auto refusal = file.refusal(); !refusal.empty()) {
      search.warn(refusal);
      for (const std::uint32_t each : probed) {
        if (each >= first && each <= last) text += fmt::format("{:7}\n", each - start.line);
      }
    }
    // Optimised code has none for a function's closing brace.
    if (!line || (number > last && (range.last || number > last + 1 ||
                                    line->find_first_not_of(" };") != std::string::npos)))
      break;
    text += probed.contains(number) ? fmt::format("{:7}  {}\n", number - start.line, *line)
                                    : fmt::format("{:7}  {}\n", "", *line);
  }
  return text;
}

std::string list_variables(Program& program, const Point& point, Search search,
                           const VariableChoice& choice) {
  program.require_sources("variables");
  search.for_variables = true;
  auto text = fmt::format("Available variables at {}\n", point.text);
  for (const auto& place : find_places(program, point, search)) {
    std::set<std::string> lines;
    for (const auto& variable : variables_at(place, choice.reach)) {
      const auto name = printable(std::string(variable.name()));
      if (!choice.filter(name)) continue;
      const bool can_read = is_readable(variable, program, place);
      const auto line = fmt::format("{}\t{}", printable(type_name_of(variable)), name);
      if (choice.with_ranges) {
        lines.insert(fmt::format("\t\t[{}]\t{}\t{}", can_read ? "VAL" : "INV", line,
                                 printable(variable_ranges(program, place, variable))));
      } else if (can_read) {
        lines.insert("\t\t" + line);
      }
    }
    text += fmt::format("\t@<{}>\n{}", offset_text(program, place.address),
                        lines.empty() ? "\t\t(No matched variables)\n" : joined(lines));
  }
  return text;
}

}  // namespace perfhost::probes
