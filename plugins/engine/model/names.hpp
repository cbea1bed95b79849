#pragma once

#include <functional>
#include <span>

#include "engine/base/executor.hpp"
#include "engine/model/catalog.hpp"
#include "engine/symbols/demangle.hpp"

namespace perfhost::model {

struct Symbol {
  FileId file = unknown_file;
  std::uint8_t mode = PERFHOST_MODE_UNKNOWN;
  // It has no name. With a length it is a whole function, and without one a single address.
  bool is_unknown = false;
  bool is_inlined = false;
  std::uint64_t start = 0;
  std::uint64_t length = 0;
  std::string_view name;
};

// What names a location: the recording itself if it can, or else the file or its fallback. May be
// null.
symbols::Binary* source_of_names(const Catalog& catalog, const Location& location);

// The bounds of the function at a location that has no name, if they are known.
std::optional<symbols::Function> nameless_function_at(const Catalog& catalog,
                                                      const Location& location);

// Gives locations their symbols, inlined functions and source lines. The first question about a
// new location names all the new ones, on all threads.
class Names {
 public:
  Names(const Host& host, Catalog& catalog, Executor& executor)
      : catalog_(catalog), executor_(executor), demangler_(host) {}

  symbols::Demangler& demangler() { return demangler_; }

  void include_inlines() { with_inlines_ = true; }  // Before the first question.

  // Starts loading what the location will need, while the caller reads on.
  void prefetch(const Location& location);

  // From then until a location is added, any thread may ask the rest.
  void name_all() {
    if (named_.size() < catalog_.locations.size()) name_new_locations();
  }
  // Calls `visit` on all threads, with the indexes of locations that lie near each other. That
  // keeps the threads in different parts of a program's debug information.
  void for_each_neighbourhood(
      std::span<const LocationId> locations,
      const std::function<void(std::span<const std::uint32_t> indexes)>& visit) const;

  SymbolId symbol_of(LocationId location) { return named(location).symbol; }
  const Symbol& symbol(SymbolId id) const { return symbols_[id]; }
  // Tells an added function from those of its name in other source files, as " (util.py)" does.
  // Empty for any other. Naming more locations may change it.
  std::string_view ending_of(SymbolId id) const {
    const auto found = endings_.find(id);
    return found != endings_.end() ? found->second : std::string_view();
  }
  std::size_t symbol_count() const { return symbols_.size(); }

  // A location for each function active at this one, innermost first. Their ids are consecutive.
  struct Expansion {
    LocationId first;
    std::uint32_t count;

    LocationId level(std::uint32_t number) const { return LocationId(first + number); }

    struct Iterator {
      LocationId level;

      LocationId operator*() const { return level; }
      void operator++() { ++level; }
      bool operator==(const Iterator&) const = default;
    };
    Iterator begin() const { return {first}; }
    Iterator end() const { return {level(count)}; }
  };
  Expansion expand_inlines(LocationId location) { return named(location).expansion; }

  symbols::SourceLine source_line(LocationId location);
  // What the file of that line must match to be shown. Null if its program is not at hand.
  const symbols::SourceStamp* source_stamp(LocationId location);

 private:
  struct Named {
    SymbolId symbol;
    Expansion expansion;
  };

  // What a binary says of one location.
  struct Finding {
    std::optional<symbols::Function> function;  // It has no aliases if it is nameless.
    std::vector<std::string_view> inlined_calls;
    // Without a function: the location that differs only in being a return address or not.
    LocationId twin = LocationId::none();
  };

  const Named& named(LocationId location) {
    if (location >= named_.size()) name_new_locations();
    return named_[location];
  }

  void name_new_locations();
  void name(LocationId id, const Finding& finding);
  std::vector<Finding> look_up(LocationId first, LocationId end);
  SymbolId function_symbol(LocationId id, const Finding& finding);
  void tell_apart(std::span<const std::pair<SymbolId, std::string_view>> namesakes);
  SymbolId inlined_symbol(const Location& location, std::string_view mangled);

  Catalog& catalog_;
  Executor& executor_;
  symbols::Demangler demangler_;
  bool with_inlines_ = false;
  IdTable<LocationId, std::vector<Named>> named_;
  IdTable<SymbolId, std::deque<Symbol>> symbols_;
  std::deque<std::string> function_names_;
  boost::unordered_flat_map<Location, SymbolId> functions_, nameless_;  // By where they start.
  boost::unordered_flat_map<std::pair<FileId, std::string_view>, SymbolId> inlined_functions_;
  // By where the mangled name lies, which spares most of the hashing of long names.
  boost::unordered_flat_map<std::pair<FileId, const char*>, SymbolId> inlined_symbols_;
  // Added functions with their source files, and the names that have just gained one.
  using NameInFile = std::pair<FileId, std::string_view>;
  boost::unordered_flat_map<NameInFile, std::vector<std::pair<SymbolId, std::string_view>>> added_;
  std::vector<NameInFile> new_namesakes_;
  boost::unordered_flat_map<SymbolId, std::string_view> endings_;
};

}  // namespace perfhost::model
