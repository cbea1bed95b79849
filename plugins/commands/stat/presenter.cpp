#include "presenter.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <perfhost/printer.hpp>
#include <utility>

#include "layout.hpp"
#include "support/printable.hpp"

namespace perfhost::counting {

using counts::Aggregation;

namespace {

// Threads and cgroups name themselves, and a recording may hold any text.
counts::Sheet with_printable_names(counts::Sheet sheet) {
  for (auto& section : sheet.sections) {
    section.place = printable(section.place);
    for (auto& line : section.lines) {
      for (auto* text : {&line.name, &line.unit, &line.cgroup}) *text = printable(*text);
      for (auto& metric : line.derived) metric.unit = printable(metric.unit);
    }
  }
  return sheet;
}

int parse_cache_level(std::string_view text) {
  if (text.size() != 2 || (text[0] != 'L' && text[0] != 'l') || text[1] < '1' || text[1] > '9')
    throw Error(fmt::format("expected a level such as L2, not '{}'", text));
  return text[1] - '0';
}

}  // namespace

void OutputOptions::declare(Options& options) {
  const auto by = [&](std::string_view names, Aggregation chosen, std::string help) {
    options.custom(names, PERFHOST_VALUE_NONE, "", std::move(help),
                   [this, chosen](const Options::Use& use) {
                     aggregation = use.negated ? Aggregation::whole : chosen;
                   });
  };
  by("no-aggr,A", Aggregation::cpu, "Show each CPU");
  by("per-core", Aggregation::core, "Show each core");
  options.custom(
      "per-cache", PERFHOST_VALUE_ATTACHED, "LEVEL",
      "Show each cache of a level such as L2 (default: the last)", [this](const Options::Use& use) {
        aggregation = use.negated ? Aggregation::whole : Aggregation::cache;
        summary.cache_level = use.value ? parse_cache_level(*use.value) : counts::last_cache;
      });
  by("per-cluster", Aggregation::cluster, "Show each cluster of cores");
  by("per-die", Aggregation::die, "Show each die");
  by("per-socket", Aggregation::socket, "Show each socket");
  by("per-node", Aggregation::node, "Show each NUMA node");
  by("per-thread", Aggregation::thread, "Show each thread that runs at the start");
  options.flag("merge", summary.merges, "Add up like uncore PMUs (default)");
  options.flag("hybrid-merge", summary.merges_cores,
               "Add up an event's counts on all types of core");
  options.flag("percore-show-thread", summary.repeats_core_sums,
               "With -A, show a core's sum of a percore event for each of its CPUs");
  options.flag("scale", summary.scales, "Make up for time without a counter (default)");
  options.value("field-separator,x", separator, "TEXT",
                "Print fields for scripts, with this between them");
  options.flag("json-output,j", json, "Print a JSON object a line");
  options.value("format", format, "FORMAT", "Print a table in this format");
  options.flag("metric-only", style.metrics_only, "Show the metrics, and not the counts");
  options.flag("big-num,B", style.groups_digits, "Group digits as the locale does (default)");
  options.default_from("stat.big-num");
  options.flag("summary", sums_intervals, "Show the total after the intervals");
  options.flag("csv-summary", style.labels_summary,
               "With -x, start that total with 'summary' (default)");
  options.on_setting("stat.no-csv-summary",
                     [this](std::string_view text) { style.labels_summary = !parse_truth(text); });
  options.flag("interval-clear", style.clears_screen, "Clear the screen before each interval");
  options.value("log-fd", descriptor, "FD", "Print to this descriptor (default: 2)");
  options.flag("quiet", quiet, "Print no counts and no warnings");
}

void OutputOptions::declare_path(Options& options) {
  options.value("output,o", path, "FILE", "Print to this file");
  options.flag("append", appends, "Add to that file");
}

Presenter::Presenter(const Host& host, kernel::Machine machine, OutputOptions options,
                     std::vector<events::Metric> metrics)
    : host_(host),
      machine_(std::move(machine)),
      options_(std::move(options)),
      metrics_(std::move(metrics)),
      runs_(options_.summary, metrics_) {
  const bool has_format = options_.format != "text";
  if (int{options_.json} + int{options_.separator.has_value()} + int{has_format} > 1) {
    throw UsageError("only one of -x, -j and --format can be given");
  }
  if (options_.separator == "") throw UsageError("the separator of -x is empty");
  open_output();
  const auto& style = options_.style;
  printer_ = options_.separator ? make_separated_printer(style, *options_.separator)
             : options_.json    ? make_json_printer(style)
             : has_format       ? make_table_printer(style, host, options_.format)
                                : make_text_printer(style);
}

void Presenter::open_output() {
  const bool has_path = !options_.path.empty() && options_.path != "-";
  if (has_path && options_.descriptor) throw UsageError("-o and --log-fd cannot be combined");
  if (has_path) {
    using kernel::EarlierFile;
    file_.emplace(options_.path,
                  kernel::OutputRules{.earlier = options_.appends ? EarlierFile::continued
                                                                  : EarlierFile::overwritten});
    options_.style.file = file_->stream();
    const std::time_t now = std::time(nullptr);
    if (!options_.json && options_.format == "text" && !options_.quiet) {
      write_to(file_->stream(), fmt::format("# started on {}\n", std::ctime(&now)));
      flush(file_->stream());
    }
  } else if (options_.descriptor) {
    const int copy = fcntl(*options_.descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy >= 0) log_.reset(fdopen(copy, options_.appends ? "a" : "w"));
    if (!log_)
      kernel::throw_errno(fmt::format("cannot write to --log-fd {}", *options_.descriptor));
    options_.style.file = log_.get();
  }
}

// JSON and formats can hold the true names.
counts::Sheet Presenter::to_print(const counts::Sheet& sheet) const {
  return options_.json || options_.format != "text" ? sheet : with_printable_names(sheet);
}

// An earlier file stays as it is until there are counts to put in its place.
void Presenter::publish() {
  if (file_) file_->publish();
}

void Presenter::show_interval(const counts::Setup& setup, const counts::Round& round) {
  counts::Summary summary(options_.summary, metrics_);
  summary.add_run(setup, counts::difference(setup, round, previous_));
  previous_ = round;
  auto sheet = summary.sheet();
  sheet.time = round.elapsed;
  check_metrics(sheet);
  if (!options_.quiet) printer_->print_interval(to_print(sheet));
  publish();
}

void Presenter::add_run(const counts::Setup& setup, const counts::Round& total) {
  runs_.add_run(setup, total);
  seconds_.push_back(std::chrono::duration<double>(total.elapsed).count());
  previous_ = {};
}

void Presenter::show_total(Overview overview, bool explains) {
  const auto sheet = runs_.sheet();
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  overview.seconds = std::exchange(seconds_, {});
  overview.notes = notes_on(sheet, explains || (on_terminal && !file_ && !log_));
  runs_ = {options_.summary, metrics_};
  check_metrics(sheet);
  if (options_.quiet) return;
  overview.subject = printable(overview.subject);
  for (auto& note : overview.notes) note = printable_lines(note);
  printer_->print_total(to_print(sheet), overview);
  publish();
  // They would break a script that reads standard error.
  if (!is_for_people() && on_terminal) {
    for (const auto& note : overview.notes) write_to(stderr, note + '\n');
  }
}

std::vector<std::string> Presenter::notes_on(const counts::Sheet& sheet, bool explains) const {
  std::map<std::string, std::vector<std::string_view>> names_by_cause;
  for (const auto& event : runs_.events()) {
    if (!explains || event.is_supported()) continue;
    auto& names = names_by_cause[event.why_unsupported];
    if (std::ranges::count(names, event.request.name) == 0) names.emplace_back(event.request.name);
  }
  std::vector<std::string> notes;
  notes.reserve(names_by_cause.size() + 1);
  for (const auto& [cause, names] : names_by_cause) {
    notes.push_back(
        fmt::format("Cannot count {}{}: {}.", names.front(),
                    names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "", cause));
  }
  const bool has_gaps = std::ranges::any_of(lines_in_order(sheet), [](const PlacedLine& each) {
    return each.line.state == counts::Line::State::not_counted;
  });
  if (has_gaps && machine_.setting("nmi_watchdog").value_or(0) != 0) {
    notes.emplace_back(
        "Some events weren't counted. If they need the hardware counter that the NMI watchdog "
        "holds, turn it off:\n"
        "\techo 0 > /proc/sys/kernel/nmi_watchdog");
  }
  return notes;
}

void Presenter::check_metrics(const counts::Sheet& sheet) {
  if (!options_.style.metrics_only || std::exchange(has_checked_metrics_, true)) return;
  if (MetricGrid(sheet).headings.empty() && (is_for_people() || isatty(STDERR_FILENO) != 0)) {
    host_.warn("--metric-only has nothing to show: no metric has all its events on this machine");
  }
}

void Presenter::finish() {
  if (!options_.quiet) printer_->finish();
  publish();
}

}  // namespace perfhost::counting
