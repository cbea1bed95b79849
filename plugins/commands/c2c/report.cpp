#include "report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <bit>
#include <perfhost/suggest.hpp>

#include "statistics.hpp"

namespace perfhost::c2c {
namespace {

Outcome parse_display(std::string_view name) {
  if (name == "tot") return any_hitm;
  if (name == "lcl") return bit(Counter::local_hitm);
  if (name == "rmt") return bit(Counter::remote_hitm);
  if (name == "peer") return any_peer;
  throw Error(unknown_name_message("kind of load", name, {"tot", "lcl", "rmt", "peer"}));
}

std::uint64_t usual_line_size(std::string_view architecture) {
  return architecture.starts_with("ppc64") ? 128 : architecture.starts_with("s390") ? 256 : 64;
}

void browse(const TableBrowser& browser, const Tables& tables, const std::string& title,
            const std::string& about) {
  auto lines = tables.of_lines();
  const auto built = lines.build();
  TableBuilder details;
  std::optional<Table> opened;
  auto open = [&](std::uint32_t row) {
    details = tables.of_offsets(row, row + 1);
    return opened.emplace(details.build()).get();
  };
  const BrowsedTables browsed{
      title.c_str(), about.c_str(), built.get(), &open,
      [](void* self, std::uint32_t row, const perfhost_table** table) {
        return guarded([&] { *table = (*static_cast<decltype(open)*>(self))(row); });
      }};
  check(browser.browse(&browsed));
}

}  // namespace

void ReportCommand::declare(Options& options) {
  options.value("input,i", path_, "FILE",
                "The recording (default: perf.data; - is standard input)");
  options.flag("force,f", reading_.force, "Read a file that another user owns");
  reading_.names.declare(options);
  options.value(",k", reading_.names.kernel_image, "FILE", "The kernel's ELF file, as --vmlinux");
  declare_lines(options);
  declare_display(options);
  Options filters;
  reading_.filter.declare(filters, "   C");
  options.include(std::move(filters));
}

void ReportCommand::declare_lines(Options& options) {
  options.on_value("display,d", "KIND",
                   "Rank lines by these loads: tot, lcl or rmt for all, local or\nremote HITMs, "
                   "or peer (default: the kind that was recorded)",
                   [this](std::string_view name) { contended_ = parse_display(name); });
  options.on_value("coalesce,c", "FIELD[,...]",
                   "A row for each offset and each of these: iaddr (default),\npid, tid, cpu, "
                   "symbol or dso",
                   [this](std::string_view list) { style_.coalescing = Coalescing::parse(list); });
  options.flag("show-all", shows_all_, "Show every line and offset, even without contention");
  options.flag("double-cl", doubles_lines_,
               "Take pairs of lines, as a CPU that prefetches the neighbour does");
  options.on_value("line-size", "BYTES", "The size of a cache line (default: 64, or 128 on POWER)",
                   [this](std::string_view text) {
                     const auto size = parse_number<std::uint64_t>(text);
                     if (!std::has_single_bit(size) || size < 8 || size > 2048)
                       throw Error("expected a power of two from 8 to 2048");
                     line_size_ = size;
                   });
}

void ReportCommand::declare_display(Options& options) {
  options.flag("tui", wants_browser_, "Open the browser (default on a terminal)");
  options.custom("stdio", PERFHOST_VALUE_NONE, "", "Print text (default elsewhere)",
                 [this](const Options::Use& use) { wants_browser_ = use.negated; });
  options.value("format", format_, "FORMAT", "text, csv, json, or a plugin's");
  options.flag("stats", only_statistics_, "Print only the totals");
  options.flag("source", style_.has_source, "Show source lines (default). --no-source is faster");
  options.flag("full-symbols", style_.has_whole_symbols, "Do not shorten the names of functions");
  options.custom("node-info,N", PERFHOST_VALUE_NONE, "",
                 "Show each node's number of CPUs, and its shares of contended\nloads and of "
                 "stores. Twice shows each node's CPUs",
                 [this](const Options::Use& use) {
                   style_.node_detail = use.negated ? 0 : style_.node_detail + 1;
                 });
  options.custom(
      "call-graph,g", PERFHOST_VALUE_OPTIONAL, "STYLE",
      "How to show call chains, as for report, or none",
      [this](const Options::Use& use) { chains_ = use.negated ? "none" : use.value.value_or(""); });
}

std::optional<TableBrowser> ReportCommand::choose_browser(const Host& host) const {
  const bool insists = wants_browser_ == true;
  if (format_ || only_statistics_) {
    if (insists) throw UsageError("--tui cannot be combined with --format or --stats");
    return std::nullopt;
  }
  if (!wants_browser_.value_or(isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0))
    return std::nullopt;
  try {
    const auto browser = host.load<TableBrowser>(table_browser_interface, table_browser_name).table;
    check(browser.check_terminal());
    return browser;
  } catch (const Error&) {
    if (insists) throw;
    return std::nullopt;
  }
}

LineChoice ReportCommand::choose_lines(const Profile& profile, const Counts& totals) const {
  const std::uint64_t size = line_size_.value_or(usual_line_size(profile.fact("architecture")));
  const Outcome recorded = totals.sum(any_peer) > totals.sum(any_hitm) ? any_peer : any_hitm;
  return {doubles_lines_ ? 2 * size : size, contended_.value_or(recorded), shows_all_};
}

void ReportCommand::print(Printer& printer, const Tables& tables, const Counts& totals) const {
  const std::size_t count = tables.lines().size();
  if (style_.is_for_people) {
    write_stdout(statistics_text(totals, tables.lines()));
    if (only_statistics_ || count == 0) return printer.finish();
    printer.print(tables.of_lines().build());
    for (std::size_t line = 0; line < count; ++line)
      printer.print(tables.of_offsets(line, line + 1).build());
  } else if (only_statistics_) {
    printer.print(statistics_table(totals, tables.lines()).build());
  } else {
    printer.print(tables.of_lines().build());
    printer.print(tables.of_offsets(0, count).build());
  }
  printer.finish();
}

int ReportCommand::run(const Invocation& invocation) {
  const auto& host = invocation.host;
  const auto browser = choose_browser(host);
  Printer printer(host, {.format = format_.value_or("text")});
  style_.is_for_people = format_.value_or("text") == "text";
  if (chains_ && chains_ != "none") printer.require(PERFHOST_FORMAT_CHAINS, "call chains");

  Recording recording(host, path_, reading_);
  const auto accesses = read_accesses(recording);
  if (chains_ && chains_ != "none" && !accesses.has_stacks)
    throw Error("the samples have no call stacks, which 'c2c record -g' takes");
  if (accesses.has_stacks && printer.can(PERFHOST_FORMAT_CHAINS) && chains_ != "none")
    style_.chains = chains_.value_or("");
  const auto profile = recording.profile();
  const Tables tables(recording, accesses, choose_lines(profile, accesses.totals), style_);
  if (browser && !tables.lines().empty()) {
    browse(*browser, tables, fmt::format("{} · shared cache lines", profile.fact("path")),
           statistics_text(accesses.totals, tables.lines()));
    return 0;
  }
  print(printer, tables, accesses.totals);
  if (tables.lines().empty() && !only_statistics_) {
    host.warn(accesses.all.empty()
                  ? "no sample is a load or a store with an address"
                  : "no cache line stands out as contended: --show-all lists every sampled line");
  }
  return 0;
}

}  // namespace perfhost::c2c
