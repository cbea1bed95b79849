#pragma once

#include <map>

#include "engine/model/names.hpp"

namespace perfhost::model {

// Sorts locations into the functions of the source. Each symbol of a file is a function, as in a
// report, and an inlined copy joins the one that it is a copy of. The first question about a new
// location sorts all the new ones.
class FunctionTable {
 public:
  FunctionTable(const Catalog& catalog, Names& names) : catalog_(catalog), names_(names) {}

  FunctionId function_at(LocationId location) {
    if (location >= by_location_.size()) sort_new_locations();
    return by_location_[location] != no_id ? by_location_[location] : add_nameless(location);
  }

  SymbolId symbol(FunctionId id) const { return functions_[id].symbol; }

  // With what tells it from the namesakes that it has so far.
  std::string_view distinct_name(FunctionId id);

  std::string_view source_name(FunctionId id) const;
  std::string_view parameters(FunctionId id);
  std::string_view source_path(FunctionId id) { return lines_of(id).path; }

 private:
  struct Lines {
    std::string_view path;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  struct Function {
    SymbolId symbol;
    std::vector<LocationId> locations;  // Of its body, or else of its first inlined copy.
    std::optional<std::string_view> linkage_name;
    std::uint32_t declared_on = 0;  // The line, for the copy of a static function.
    std::optional<Lines> lines;
    std::string_view distinct_name;  // Empty until it is worked out.
  };

  using NameInFile = std::pair<FileId, std::string_view>;
  // The inlined function's symbol and its caller's, the line of the call and that of the function.
  using CallSite = std::tuple<SymbolId, SymbolId, std::string_view, std::uint32_t, std::uint32_t>;
  using Copies = std::map<std::pair<CallSite, std::string_view>, Function>;

  void sort_new_locations();
  FunctionId add_nameless(LocationId location);
  void sort_inlined(LocationId location, Copies& new_copies);
  FunctionId add_body(Function body);
  FunctionId add_copy(Function copy);
  FunctionId enter(Function function, FunctionId id);
  bool is_copy_of(Function& copy, Function& other);
  void name_apart(std::span<const FunctionId> namesakes);

  const Symbol& symbol_of(const Function& function) const { return names_.symbol(function.symbol); }
  bool is_added(const Function& function) const {
    return catalog_.files[symbol_of(function).file].is_added;
  }
  std::string_view linkage_name_of(Function& function);
  std::string_view parameters_of(Function& function);
  const Lines& lines_of(FunctionId id) { return lines_of(functions_[id]); }
  const Lines& lines_of(Function& function);
  std::vector<symbols::SourceLine> lines_of_body(const Function& function);
  std::string_view tidy(std::string_view path);

  const Catalog& catalog_;
  Names& names_;
  std::deque<Function> functions_;
  std::vector<FunctionId> by_location_;
  boost::unordered_flat_map<SymbolId, FunctionId> bodies_;
  boost::unordered_flat_map<std::pair<SymbolId, std::string_view>, FunctionId> inlined_globals_;
  std::map<Copies::key_type, FunctionId> inlined_statics_;
  boost::unordered_flat_map<NameInFile, std::vector<FunctionId>> by_name_;
  // Bodies whose inlined copies may have a shorter name.
  boost::unordered_flat_map<NameInFile, std::vector<FunctionId>> by_own_name_;
  boost::unordered_flat_map<std::string_view, std::string_view> parameters_;  // By linkage name.
  boost::unordered_flat_map<std::string_view, std::string_view> tidy_paths_;
  std::deque<std::string> texts_;
};

}  // namespace perfhost::model
