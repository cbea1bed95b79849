#include "engine/query/sample_filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/suggest.hpp>
#include <utility>

#include "engine/model/core_types.hpp"
#include "engine/model/function_names.hpp"
#include "os/file_descriptor.hpp"
#include "support/path_tails.hpp"
#include "support/saved_text.hpp"
#include "support/text_scanner.hpp"
#include "system/machine.hpp"

namespace perfhost::query {
namespace {

auto for_option(std::string_view name, auto parse) {
  try {
    return parse();
  } catch (const std::runtime_error& error) {
    throw UsageError(fmt::format("option --{}: {}", name, error.what()));
  }
}

std::set<std::int32_t> parse_ids(std::string_view list) {
  std::set<std::int32_t> ids;
  for (const auto& item : split_list(list)) ids.insert(parse_number<std::int32_t>(item));
  return ids;
}

std::string_view trimmed(std::string_view text) {
  text = TextScanner(text).rest();
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

// A spreadsheet adds empty columns, and quotes a name that has a comma.
std::string_view name_on(std::string_view line) {
  line = trimmed(line);
  if (line.starts_with('"') && line.rfind('"') != 0) return line.substr(1, line.rfind('"') - 1);
  return line.ends_with("operator,") ? line : line.substr(0, line.find_last_not_of(",; \t") + 1);
}

std::set<std::string, std::less<>> read_names(const std::string& path) {
  const auto text = kernel::read_file(path);
  if (!text) throw Error("cannot read the names in " + path);
  if (text->find('\0') != std::string::npos)
    throw Error(path + " is not UTF-8 text: save it as that");
  std::set<std::string, std::less<>> names;
  for_each_saved_line(*text, [&](std::string_view line) { names.emplace(name_on(line)); });
  names.erase("");
  if (names.empty()) throw Error(path + " has no names");
  return names;
}

// A comma between brackets is part of a name, as in "std::map<int, int>::find". Those of
// "operator<<" are no brackets, and nor is one that never closes.
std::size_t end_of_name(std::string_view list) {
  int depth = 0;
  for (std::size_t index = 0; index < list.size(); ++index) {
    if (list.substr(0, index).ends_with("operator")) index = list.find_first_not_of("-<=>", index);
    if (index == std::string_view::npos) break;
    if (list[index] == ',' && depth <= 0) return index;
    if (list[index] == '<' || list[index] == '(') ++depth;
    if (list[index] == '>' || list[index] == ')') --depth;
  }
  return depth <= 0 ? list.size() : std::min(list.find(','), list.size());
}

// The ways in which reports may tell an added function from its namesakes.
std::vector<std::string> names_with_file(std::string_view name, std::string_view path) {
  std::vector<std::string> names(static_cast<std::size_t>(std::ranges::count(path, '/')) + 1);
  for (std::size_t parts = 0; auto& each : names)
    each = fmt::format("{} ({})", name, tail_of(path, ++parts));
  return names;
}

void require_field(const model::SampleSource& source, std::uint64_t field, const char* lack,
                   const char* remedy) {
  const auto has_it = [&](const events::Event& event) { return event.has(field); };
  // The counts of `stat record` have their CPU and time without any sample.
  if (std::ranges::any_of(source.events(), has_it) || source.description().has_counts) return;
  throw Error(source.description().is_imported ? lack : fmt::format("{}: {}", lack, remedy));
}

// The event of that name or else those that go on from it, as "cycles:u" does from "cycles".
std::set<std::uint32_t> events_named(std::string_view name, const std::vector<std::string>& all) {
  std::set<std::uint32_t> same;
  std::set<std::uint32_t> longer;
  for (std::uint32_t id = 0; id < all.size(); ++id) {
    if (all[id] == name) {
      same.insert(id);
    } else if (all[id].starts_with(name) &&
               all[id].find_first_of(":/", name.size()) == name.size()) {
      longer.insert(id);
    }
  }
  return same.empty() ? longer : same;
}

// Of the CPUs that are chosen, or of all if none is.
std::vector<int> cpus_in_socket(const model::Description& description, std::int32_t socket,
                                const std::vector<int>& chosen) {
  if (description.cpus.empty()) throw Error("the recording does not say which sockets it had");
  std::vector<int> cpus;
  for (const auto& [cpu, place] : description.cpus) {
    if (place.socket == socket && (chosen.empty() || std::ranges::binary_search(chosen, cpu)))
      cpus.push_back(cpu);
  }
  if (!cpus.empty()) return cpus;
  throw Error(fmt::format("no CPU of {} is in socket {}",
                          chosen.empty() ? "the recording" : "--cpu", socket));
}

}  // namespace

std::set<std::uint32_t> parse_events(std::string_view list, std::span<const events::Event> events,
                                     const model::CoreTypes& core_types) {
  std::vector<std::string> all;
  all.reserve(events.size());
  for (const auto& event : events) all.push_back(event.name);
  // "cycles" also means its copy for each type of core.

  auto shared = all;
  for (std::uint32_t id = 0; id < shared.size(); ++id) shared[id] = core_types.shared_name(id);
  const auto named = [&](std::string_view name) {
    auto found = events_named(name, all);
    return found.empty() ? events_named(name, shared) : found;
  };
  auto ids = named(list);  // One name may have commas in it.
  if (!ids.empty()) return ids;
  for (const auto& name : split_list(list)) {
    auto found = named(name);
    if (found.empty()) throw Error(unknown_name_message("event", name, all));
    ids.merge(found);
  }
  return ids;
}

std::set<std::string, std::less<>> parse_name_list(std::string_view list) {
  constexpr std::string_view file_mark = "file://";
  std::set<std::string, std::less<>> names;
  while (!list.empty()) {
    const std::size_t end = end_of_name(list);
    const auto name = trimmed(list.substr(0, end));
    list.remove_prefix(std::min(end + 1, list.size()));
    if (name.starts_with(file_mark)) {
      names.merge(read_names(std::string(name.substr(file_mark.size()))));
    } else {
      names.emplace(name);
    }
  }
  names.erase("");
  return names;
}

SampleFilter::SampleFilter(model::SampleSource& source, const model::CoreTypes& core_types,
                           LookAhead look_ahead)
    : catalog_(source.catalog()), names_(source.names()), look_ahead_(std::move(look_ahead)) {
  const auto& filter = source.settings().filter;
  comms_ = for_option("comms", [&] { return parse_name_list(filter.comms); });
  files_ = for_option("dsos", [&] { return parse_name_list(filter.dsos); });
  symbols_ = NameChoice(for_option("symbols", [&] { return parse_name_list(filter.symbols); }));
  pids_ = for_option("pid", [&] { return parse_ids(filter.pids); });
  tids_ = for_option("tid", [&] { return parse_ids(filter.tids); });
  if (!filter.events.empty())
    events_ = for_option("event",
                         [&] { return parse_events(filter.events, source.events(), core_types); });
  if (!filter.cpus.empty()) {
    cpus_ = for_option("cpu", [&] {
      require_field(source, PERF_SAMPLE_CPU, "the samples do not say their CPU",
                    "record with --sample-cpu");
      return kernel::parse_cpu_list(filter.cpus);
    });
  }
  if (const auto socket = source.settings().socket) {
    cpus_ = for_option("socket-filter", [&] {
      require_field(source, PERF_SAMPLE_CPU, "the samples do not say their CPU",
                    "record with --sample-cpu");
      return cpus_in_socket(source.description(), *socket, cpus_);
    });
  }
  if (!filter.time.empty()) {
    times_ = for_option("time", [&] {
      require_field(source, PERF_SAMPLE_TIME, "the samples have no times",
                    "record with --timestamp");
      return parse_time_ranges(filter.time, source.description().sample_times);
    });
  }
}

bool SampleFilter::is_in_scope(std::int32_t cpu, std::uint64_t time) const {
  const auto holds_time = [&](Range range) { return range.contains(time); };
  return (cpus_.empty() || std::ranges::binary_search(cpus_, cpu)) &&
         (times_.empty() || std::ranges::any_of(times_, holds_time));
}

bool SampleFilter::accepts_thread(ThreadId id) const {
  const auto& thread = catalog_.threads[id];
  return (comms_.empty() || comms_.contains(thread.name)) &&
         (pids_.empty() || pids_.contains(thread.pid)) &&
         (tids_.empty() || tids_.contains(thread.tid));
}

bool SampleFilter::accepts_file(const model::File& file) const {
  return files_.empty() || files_.contains(file.name) || files_.contains(file.path);
}

bool SampleFilter::note_functions(const model::Catalog& catalog, model::Names& names,
                                  std::size_t first) {
  names.name_all();
  bool has_changed = false;
  for (const auto note : {&NameChoice::note_exact, &NameChoice::note_short_forms}) {
    for (auto id = static_cast<SymbolId>(first); id < names.symbol_count() && !symbols_.is_exact();
         ++id) {
      const auto& symbol = names.symbol(id);
      if (accepts_file(catalog.files[symbol.file])) has_changed |= (symbols_.*note)(symbol.name);
    }
  }
  return has_changed;
}

void SampleFilter::choose_symbols() {
  const bool has_changed = note_functions(catalog_, names_, noted_symbols_);
  if (has_changed) {
    std::ranges::fill(verdicts_, std::nullopt);
    if (look_ahead_ && symbols_.takes_short_form()) std::exchange(look_ahead_, {})();
  }
  symbols_.require_one_each();
  noted_symbols_ = names_.symbol_count();
}

bool SampleFilter::accepts_code(LocationId location) {
  if (!rejects_code()) return true;
  if (location >= verdicts_.size()) verdicts_.resize(catalog_.locations.size());
  auto& verdict = verdicts_[location];
  if (verdict) return *verdict;
  if (!accepts_file(catalog_.files[catalog_.locations[location].file]))
    return verdict.emplace(false);
  if (symbols_.is_empty()) return verdict.emplace(true);
  const auto& symbol = names_.symbol(names_.symbol_of(location));
  if (!symbols_.is_exact() && noted_symbols_ < names_.symbol_count()) choose_symbols();
  const auto is_wanted = [this](std::string_view name) { return symbols_.accepts(name); };
  if (catalog_.files[symbol.file].is_added) {
    const auto names = names_with_file(symbol.name, names_.source_line(location).path);
    if (std::ranges::any_of(names, is_wanted)) return verdict.emplace(true);
  }
  return verdict.emplace(
      is_wanted(symbol.name) ||
      (symbol.is_unknown && std::ranges::any_of(model::names_of_address(symbol.start), is_wanted)));
}

}  // namespace perfhost::query
