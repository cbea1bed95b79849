#include <fmt/format.h>
#include <fmt/ranges.h>

#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/suggest.hpp>
#include <perfhost/table_builder.hpp>
#include <set>

#include "engine/events/event_parser.hpp"
#include "entry_json.hpp"
#include "entry_text.hpp"
#include "os/output_file.hpp"
#include "resolved.hpp"
#include "support/printable.hpp"
#include "system/sysfs.hpp"

namespace perfhost::listing {
namespace {

using Entries = std::vector<Entry>;

std::vector<Kind> kinds_in(std::string_view category) {
  if (category == "hw" || category == "hardware") return {Kind::hardware};
  if (category == "sw" || category == "software") return {Kind::software, Kind::tool};
  if (category == "tool") return {Kind::tool};
  if (category == "cache" || category == "hwcache") return {Kind::cache};
  if (category == "pmu") return {Kind::driver, Kind::table};
  if (category == "tracepoint") return {Kind::tracepoint};
  if (category == "pfm") return {Kind::pfm};
  if (category == "metric" || category == "metrics" || category.starts_with("metricgroup"))
    return {Kind::metric};
  return {};
}

// As in perf, a word without a wildcard or a colon may be anywhere in a name.
bool matches(const Entry& entry, const std::string& pattern) {
  const bool is_whole = kernel::is_glob(pattern) || pattern.find(':') != std::string::npos;
  const auto glob = is_whole ? pattern : "*" + pattern + "*";
  const auto fits = [&](const std::string& name) {
    return !name.empty() && kernel::matches_glob(glob, name);
  };
  return fits(entry.name) || fits(entry.alias) || std::ranges::any_of(entry.topics, fits);
}

bool is_of_unit(events::EventCatalog& catalog, const Entry& entry, const std::string& unit) {
  if (entry.kind == Kind::software) return unit == "software";
  if (entry.kind == Kind::tool) return unit == "tool";
  if (entry.kind == Kind::tracepoint) return unit == "tracepoint";
  if (entry.kind == Kind::syntax) return false;
  // A table may have a PMU that this machine lacks.
  if (kernel::matches_glob(unit, entry.pmu) || entry.pmu == "uncore_" + unit) return true;
  const auto meant = catalog.find_pmus(unit);
  return std::ranges::any_of(catalog.find_pmus(entry.pmu), [&](const events::Pmu* pmu) {
    return std::ranges::count(meant, pmu) != 0 || kernel::matches_glob(unit, pmu->name());
  });
}

std::string describe_sources(events::EventCatalog& catalog) {
  const auto& tables = catalog.tables();
  auto text =
      fmt::format("Using CPUID {}\n{} events and {} metrics from: {}\n", catalog.cpu().text(),
                  tables.events.size(), tables.metrics.size(), fmt::join(tables.sources, ", "));
  for (const auto& pmu : catalog.pmus()) {
    text += fmt::format("PMU {}: type {}, {} events{}\n", pmu.name(), pmu.device().type,
                        pmu.alias_names().size(), pmu.is_assumed() ? ", assumed" : "");
  }
  const auto& tracefs = catalog.tracefs();
  return fmt::format("{}Tracepoints: {}\n", text,
                     tracefs.problem().empty() ? tracefs.root() : tracefs.problem());
}

class List {
 public:
  static constexpr auto arguments = "[hw|sw|cache|pmu|tracepoint|pfm|metric|metricgroup|GLOB...]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto examples =
      "perfhost list sw\n"
      "perfhost list 'sched:*'";

  void declare(Options& options) {
    options.flag("desc,d", detail_.summaries, "Show what each event is (default)");
    options.flag("long-desc,v", detail_.descriptions, "Show what each event is, at length");
    options.flag("details", detail_.encodings, "Show encodings and formulas");
    options.flag("deprecated", with_deprecated_, "Show deprecated events too");
    options.flag("raw-dump", names_only_, "Show the names alone, on one line");
    options.value("format", format_, "FORMAT", "Print a table in this format");
    options.flag("json,j", is_json_, "Print an array of JSON objects, with perf's keys");
    options.value("output,o", path_, "FILE", "Print to this file");
    options.value("unit", unit_, "PMU",
                  "Show only the events and metrics of this PMU, such as cpu_atom");
    options.flag("debug", explains_, "Say where the events come from, on standard error");
    options.value("resolve", to_resolve_, "EVENTS",
                  "Show what an -e string means, as JSON, and open nothing");
  }

  int run(const Invocation& invocation) const {
    events::EventCatalog catalog(invocation.host, kernel::Machine::from_environment());
    if (explains_) write_to(stderr, printable_lines(describe_sources(catalog)));
    std::optional<kernel::OutputFile> file;
    if (!path_.empty() && path_ != "-") file.emplace(path_);
    print(catalog, invocation.arguments, file ? file->stream() : stdout);
    if (file) file->publish();
    return 0;
  }

 private:
  void print(events::EventCatalog& catalog, const std::vector<std::string>& words,
             std::FILE* file) const {
    if (to_resolve_) {
      if (!words.empty() || names_only_ || (format_ != "text" && format_ != "json")) {
        throw UsageError("--resolve takes one list of events, and prints JSON");
      }
      return write_to(
          file, printable_json(describe_resolved(events::parse_events(catalog, *to_resolve_))));
    }
    if (names_only_ && format_ != "text")
      throw UsageError("--raw-dump and --format cannot be combined");
    if (is_json_ && (names_only_ || format_ != "text"))
      throw UsageError("-j cannot be combined with --raw-dump or --format");
    Entries entries;
    for (const auto& word : words.empty() ? std::vector<std::string>{"*"} : words) {
      std::ranges::move(select(catalog, word), std::back_inserter(entries));
    }
    const auto has_word = [&](std::string_view start) {
      return std::ranges::any_of(words,
                                 [&](const std::string& word) { return word.starts_with(start); });
    };
    if (is_json_) {
      write_to(file, entries_as_json(catalog, entries));
    } else if (names_only_) {
      write_to(file, printable_lines(names_of(entries, has_word("metricgroup"))));
    } else if (format_ == "text") {
      write_to(file, printable_lines(describe_entries(
                         entries, detail_, has_word("metricgroup") || !has_word("metric"))));
    } else {
      print_table(catalog.host(), entries, file);
    }
  }

  Entries select(events::EventCatalog& catalog, const std::string& word) const {
    auto kinds = kinds_in(word);
    const bool is_category = !kinds.empty();
    if (!is_category) {
      kinds = {Kind::hardware, Kind::software, Kind::tool,       Kind::cache, Kind::driver,
               Kind::table,    Kind::syntax,   Kind::tracepoint, Kind::metric};
    }
    if (word.find("::") != std::string::npos) kinds = {Kind::pfm};
    Entries chosen;
    std::vector<std::string> others;
    for (const Kind kind : kinds) {
      for (auto& entry : list_entries(catalog, kind)) {
        if (entry.is_deprecated && !with_deprecated_) continue;
        if (!unit_.empty() && !is_of_unit(catalog, entry, unit_)) continue;
        others.push_back(entry.name);
        if (is_category || matches(entry, word)) chosen.push_back(std::move(entry));
      }
    }
    if (others.empty() && !unit_.empty()) {
      catalog.host().warn(fmt::format("nothing of that kind is of the PMU '{}'", unit_));
    } else if (chosen.empty()) {
      catalog.host().warn(why_empty(catalog, word, kinds, others));
    }
    return chosen;
  }

  static std::string why_empty(events::EventCatalog& catalog, const std::string& word,
                               const std::vector<Kind>& kinds,
                               const std::vector<std::string>& others) {
    if (kinds == std::vector{Kind::hardware} || kinds == std::vector{Kind::cache}) {
      return "this machine has no hardware events: 'perfhost doctor' says why";
    }
    if (kinds == std::vector{Kind::metric})
      return "no plugin has metrics for CPU " + catalog.cpu().text();
    const bool wants_tracepoints = word == "tracepoint" || word.find(':') != std::string::npos;
    if (wants_tracepoints && !catalog.tracefs().problem().empty())
      return catalog.tracefs().problem();
    const auto nearest = nearest_names(word, others);
    return fmt::format(
        "nothing matches '{}'{}", word,
        nearest.empty() ? "" : fmt::format(". Did you mean: {}?", fmt::join(nearest, ", ")));
  }

  static std::string names_of(const Entries& entries, bool of_groups) {
    std::vector<std::string_view> names;
    std::set<std::string_view> seen;
    for (const auto& entry : entries) {
      if (entry.kind == Kind::syntax) continue;
      const bool by_topic = of_groups && entry.kind == Kind::metric;
      for (const auto& name : by_topic ? std::span(entry.topics) : std::span(&entry.name, 1)) {
        if (seen.insert(name).second) names.emplace_back(name);
      }
    }
    return fmt::format("{}\n", fmt::join(names, " "));
  }

  void print_table(const Host& host, const Entries& entries, std::FILE* file) const {
    TableBuilder table;
    const auto add = [&](const char* name, const char* heading, auto text_of) {
      auto& column = table.add_column(name, heading);
      for (const auto& entry : entries) column.add_text(std::invoke(text_of, entry));
    };
    add("name", "Name", &Entry::name);
    add("alias", "Alias", &Entry::alias);
    add("kind", "Kind", label_of);
    add("pmu", "PMU", &Entry::pmu);
    add("topic", "Topic",
        [](const Entry& entry) { return fmt::to_string(fmt::join(entry.topics, ";")); });
    add("encoding", "Encoding", &Entry::encoding);
    if (detail_.summaries || detail_.descriptions) {
      add("description", "Description", [&](const Entry& entry) {
        return entry.summary.empty() || (detail_.descriptions && !entry.description.empty())
                   ? entry.description
                   : entry.summary;
      });
    }
    Printer printer(host, {.format = format_, .file = file});
    printer.print(table.build());
    printer.finish();
  }

  Detail detail_;
  bool with_deprecated_ = false;
  bool names_only_ = false;
  bool is_json_ = false;
  bool explains_ = false;
  std::string path_;
  std::string unit_;
  std::string format_ = "text";
  std::optional<std::string> to_resolve_;
};

}  // namespace
}  // namespace perfhost::listing

PERFHOST_PLUGIN(perfhost::command<perfhost::listing::List>(
    "list", "List the events and metrics that can be named"))
