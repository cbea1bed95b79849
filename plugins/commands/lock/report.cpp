#include "report.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <memory>
#include <perfhost/printer.hpp>

#include "reading.hpp"
#include "saved_waits.hpp"
#include "tables.hpp"

namespace perfhost::lock {
namespace {

// Of the rows whose stacks are shown unasked, and of the stacks of each.
constexpr std::size_t worst_few = 3;

std::string waits_text(std::size_t count) {
  return fmt::format("{} wait{}", count, count == 1 ? "" : "s");
}

std::string caption_for(const Contention& contention, std::span<const Wait* const> chosen,
                        const Selection& selection) {
  std::uint64_t total = 0;
  for (const auto* wait : chosen) total += wait->length();
  auto text = chosen.empty()
                  ? "No thread waited for a lock"
                  : fmt::format("{}, {} in all", waits_text(chosen.size()), duration_text(total));
  text += '\n';
  if (selection.sides.only_kernel) return text;
  if (contention.unfinished_waits != 0)
    text += fmt::format("Not over when the recording ended: {}\n",
                        waits_text(contention.unfinished_waits));
  const auto others = static_cast<std::size_t>(std::ranges::count_if(
      contention.waits, [](const Wait& wait) { return !is_lock(wait.type); }));
  if (others != 0 && selection.types.empty())
    text +=
        fmt::format("Left out: {} for condition variables, joins and the like (-Y condvar,futex)\n",
                    waits_text(others));
  return text;
}

void require_cgroups(const Profile& profile) {
  for (std::uint32_t id = 0; id < profile.event_count(); ++id) {
    if ((profile.event(id).sample_type & PERF_SAMPLE_CGROUP) != 0) return;
  }
  throw Error(fmt::format("{} has no cgroups: make it with 'perfhost lock record --all-cgroups'",
                          profile.fact("path")));
}

void print(const Host& host, const ReportRequest& request, std::span<TableBuilder> tables,
           std::FILE* file) {
  Printer printer(host, {request.format, request.separator, request.common.is_quiet, file});
  for (auto& table : tables) printer.print(table.build());
  printer.finish();
}

void print_to_file(const Host& host, const ReportRequest& request, std::span<TableBuilder> tables) {
  char* bytes = nullptr;
  std::size_t size = 0;
  const auto close = [&bytes](std::FILE* file) {
    std::fclose(file);
    std::free(bytes);
  };
  const std::unique_ptr<std::FILE, decltype(close)> memory(open_memstream(&bytes, &size), close);
  if (!memory) throw std::bad_alloc();
  print(host, request, tables, memory.get());
  host.write_file(request.common.table_path, {bytes, size});
}

}  // namespace

void CommonOptions::declare(Options& options) {
  source.declare(options);
  source.declare_dump(options);
  names.declare(options);
  options.value("output", table_path, "FILE", "Write the table there, not to standard output");
  options.flag("verbose,v", is_verbose, "Add all stacks of the waiters and holders of each row");
  options.flag("quiet,q", is_quiet, "Show the rows alone");
}

ReportRequest::ReportRequest(std::string_view usual_order, std::string_view usual_fields)
    : order(parse_statistics(usual_order).front()), fields(parse_statistics(usual_fields)) {}

void ReportRequest::declare(Options& options) {
  common.declare(options);
  options.on_value("key,k", "FIELD",
                   fmt::format("Order by acquired, contended, wait_total, wait_max,\n"
                               "wait_min or avg_wait (default: {})",
                               order.option),
                   [this](std::string_view text) {
                     const auto keys = parse_statistics(text);
                     if (keys.size() != 1) throw UsageError("expected one field");
                     order = keys.front();
                   });
  options.on_value("field,F", "FIELD[,...]", "Show these of the same numbers",
                   [this](std::string_view list) { fields = parse_statistics(list); });
  options.value("entries,E", most_rows, "N", "Show only so many rows");
  declare_rows(options, "threads,t", RowKind::thread, "A row for each thread");
  options.value("format", format, "FORMAT", "text (default), csv, json, or a plugin's");
  selection.sides.declare(options);
}

void ReportRequest::declare_rows(Options& options, std::string_view names, RowKind kind,
                                 std::string help) {
  options.custom(names, PERFHOST_VALUE_NONE, "", std::move(help),
                 [this, kind, usual = rows](const Options::Use& use) {
                   if (use.negated && rows == kind) rows = usual;
                   if (use.negated) return;
                   if (rows != usual && rows != kind)
                     throw UsageError("another option has chosen what the rows are");
                   rows = kind;
                 });
}

void ReportRequest::check(const Host& host) const {
  selection.sides.check();
  if (rows == RowKind::owner && selection.sides.only_kernel)
    throw UsageError("--lock-owner is for a program's locks: the kernel's do not name their owner");
  if (most_frames == 0) throw UsageError("option --max-stack: expected at least 1");
  const auto loaded = host.load<perfhost_format>(PERFHOST_FORMAT_1, format);
  if (loaded.table.write_table == nullptr)
    throw UsageError("format '" + format + "' is for `export`");
  if (!separator.empty() && (loaded.table.abilities & PERFHOST_FORMAT_SEPARATOR) == 0)
    throw UsageError("format '" + format + "' cannot show a field separator");
}

void report(const Host& host, const ReportRequest& request) {
  const auto& common = request.common;
  common.source.dump_if_asked(host);
  Recording recording(host, common.source.path,
                      {.force = common.source.force, .names = common.names, .wants_changes = true});
  const auto profile = recording.profile();
  const auto contention = read_contention(recording);
  if (request.needs_cgroups()) require_cgroups(profile);
  CallSites sites(profile, request.skipped_callers, contention.was_saved);
  const auto chosen = request.selection.apply(profile, contention, sites);
  auto rows = make_rows(profile, contention, chosen, sites, request.rows, request.order);
  if (rows.size() > request.most_rows) rows.resize(request.most_rows);

  const Tables maker(profile, contention, sites, request.rows);
  std::vector<TableBuilder> tables;
  tables.push_back(maker.summary(rows, request.fields));
  tables.back().caption = caption_for(contention, chosen, request.selection);
  const bool is_for_people =
      request.format == "text" && request.separator.empty() && !common.is_quiet;
  if (common.is_verbose) {
    tables.push_back(maker.stacks(rows, {SIZE_MAX, request.most_frames}));
  } else if (request.shows_worst_stacks && is_for_people && !rows.empty()) {
    tables.push_back(maker.stacks(std::span(rows).first(std::min(rows.size(), worst_few)),
                                  {worst_few, request.most_frames}));
    tables.back().caption = "The main stacks of the first rows (-v shows all)\n";
  }
  if (!request.saved_path.empty())
    save_waits(recording, contention, chosen, sites, request.saved_path);
  common.table_path.empty() ? print(host, request, tables, stdout)
                            : print_to_file(host, request, tables);
}

}  // namespace perfhost::lock
