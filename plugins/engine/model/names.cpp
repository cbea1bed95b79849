#include "engine/model/names.hpp"

#include <algorithm>
#include <map>

#include "engine/symbols/store/embedded_symbols.hpp"

namespace perfhost::model {

symbols::Binary* source_of_names(const Catalog& catalog, const Location& location) {
  const auto& file = catalog.files[location.file];
  if (file.embedded != nullptr && file.embedded->find(location.instruction()) != nullptr)
    return file.embedded;
  if (file.fallback && !(file.binary && file.binary->function_at(location.instruction())) &&
      file.fallback->function_at(location.instruction()))
    return file.fallback.get();
  return file.binary.get();
}

void Names::prefetch(const Location& location) {
  auto* binary = catalog_.files[location.file].binary.get();
  if (binary == nullptr || catalog_.files[location.file].embedded != nullptr) return;
  const std::uint64_t address = location.instruction();
  if (with_inlines_) executor_.run_in_background([=] { binary->inlined_calls_at(address); });
  executor_.run_in_background([=] { binary->function_at(address); });
}

std::vector<Names::Finding> Names::look_up(LocationId first, LocationId end) {
  std::map<FileId, std::vector<LocationId>> by_file;
  for (LocationId id = first; id < end; ++id) {
    const FileId file = catalog_.locations[id].file;
    if (catalog_.files[file].binary) by_file[file].push_back(id);
  }
  std::vector<std::vector<LocationId>> jobs;
  jobs.reserve(by_file.size());
  for (auto& [file, locations] : by_file) jobs.push_back(std::move(locations));
  std::ranges::sort(jobs, std::greater{}, &std::vector<LocationId>::size);

  std::vector<Finding> findings(end - first);
  const auto look_up_file = [&](std::size_t job) {
    for (const LocationId id : jobs[job]) {
      const auto& location = catalog_.locations[id];
      auto& binary = *source_of_names(catalog_, location);
      auto& finding = findings[id - first];
      finding.function = binary.function_at(location.instruction());
      if (with_inlines_) finding.inlined_calls = binary.inlined_calls_at(location.instruction());
    }
  };
  // Starting a thread costs as much as looking up a hundred locations.
  if (findings.size() < 256) {
    for (std::size_t job = 0; job < jobs.size(); ++job) look_up_file(job);
  } else {
    executor_.for_each_index(jobs.size(), look_up_file);
  }
  return findings;
}

// Ids are given out here, in the order of the locations, so they do not depend on the threads.
void Names::name_new_locations() {
  const auto first = static_cast<LocationId>(named_.size());
  const auto end = static_cast<LocationId>(catalog_.locations.size());
  const auto findings = look_up(first, end);
  named_.resize(end);
  for (LocationId id = first; id < end; ++id) {
    auto location = catalog_.locations[id];
    const auto& finding = findings[id - first];
    const auto& calls = finding.inlined_calls;
    const SymbolId function = function_symbol(location, finding);
    named_[id] = {function, {id, 1}};
    if (calls.empty()) continue;
    named_[id].expansion = {static_cast<LocationId>(named_.size()),
                            static_cast<std::uint32_t>(calls.size() + 1)};
    for (std::size_t call = 0; call <= calls.size(); ++call) {
      ++location.inline_level;
      const auto level_id = static_cast<LocationId>(named_.size());
      catalog_.locations.push_back(location);
      named_.push_back(
          {call < calls.size() ? inlined_symbol(location, calls[call]) : function, {level_id, 1}});
    }
  }
}

SymbolId Names::function_symbol(const Location& location, const Finding& finding) {
  const auto& function = finding.function;
  const std::uint64_t start = function ? function->start : location.address;
  // The return flag keeps a nameless return address apart from a function that starts there.
  const auto [entry, is_new] =
      functions_.try_emplace({start, location.file, location.mode, !function.has_value()});
  if (!is_new) return entry->second;
  Symbol symbol{.file = location.file, .mode = location.mode, .start = start};
  if (function) {
    symbol.length = function->length;
    symbol.name = function_names_.emplace_back(demangler_.choose(function->aliases).name);
  } else {
    symbol.is_unknown = true;
    symbol.name = "[unknown]";
  }
  return entry->second = symbols_.add(symbol);
}

SymbolId Names::inlined_symbol(const Location& location, std::string_view mangled) {
  auto& name = inlined_names_[mangled.data()];
  if (name.empty()) name = function_names_.emplace_back(demangler_.demangle(mangled));
  const auto [entry, is_new] = inlined_functions_.try_emplace({location.file, name});
  if (is_new) {
    entry->second = symbols_.add(
        {.file = location.file, .mode = location.mode, .is_inlined = true, .name = name});
  }
  return entry->second;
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
