// From functions and lines to addresses.
#pragma once

#include "engine/probes/program.hpp"
#include "engine/probes/syntax.hpp"

namespace perfhost::probes {

struct Place {
  std::uint64_t address = 0;
  std::string function;   // As the user would name it. It may have been inlined.
  Scopes scopes;          // Empty without DWARF.
  bool is_entry = false;  // None of the function's statements has run.

  const Entry* owner() const;  // The innermost function.
};

struct Search {
  bool with_inlined = true;
  bool for_variables = false;  // An entry then moves on to where the parameters can be read.
  std::string source_folder;
  std::function<void(const std::string&)> warn;
};

// By address, and never none: throws Error with the cause.
std::vector<Place> find_places(Program& program, const Point& point, const Search& search);

// Where the functions of that name are entered, in `file` if that is not empty.
std::vector<Place> find_entries(Program& program, const std::string& function,
                                const std::string& file, bool with_inlined);

struct LinePlace {
  Place place;
  SourcePlace source;
};

// For each line that `accepts` takes, where it starts in each function that has a copy of it.
// With `functions`, only in those.
std::vector<LinePlace> find_lines(
    SourceIndex& sources, const std::string& file, const std::vector<Place>& functions,
    const std::function<bool(const Entry& unit, SourcePlace)>& accepts);

}  // namespace perfhost::probes
