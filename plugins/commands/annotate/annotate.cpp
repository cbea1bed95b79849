#include <fmt/format.h>

#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <set>

#include "frontend/workflows/browser.hpp"
#include "frontend/workflows/reading.hpp"
#include "frontend/workflows/report.hpp"
#include "listing.hpp"
#include "support/commands.hpp"

namespace perfhost {
namespace {

using annotation::FunctionHits;
using annotation::GroupHits;

class Annotate {
 public:
  static constexpr auto arguments = "[SYMBOL]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto takes_options_of = "format/1,frames/1";
  static constexpr auto examples = "perfhost annotate --stdio find_product";
  static constexpr bool is_everyday = true;

  void declare(Options& options) {
    request_.declare(options);
    Options of_text;
    declare_view(of_text);
    display_.include(options, frontend::DisplayOptions::Display::text, std::move(of_text));
    display_.declare(options);
  }

  int run(const Invocation& invocation) {
    request_.take_symbol(invocation.arguments);
    if (const auto browser =
            frontend::choose_browser(invocation.host, display_, request_.input, "tui.annotate")) {
      check(browser->annotate(invocation.host.get(), request_));
      return 0;
    }
    if (dumps_) {
      frontend::print_dump(invocation.host, request_.input, format_.empty() ? "text" : format_);
      return 0;
    }
    refuse_options_of_other_formats(invocation.host, format_.empty() ? "text" : format_);
    settle_options();
    if (!format_.empty() || request_.input.header || request_.input.header_only) {
      printer_.emplace(invocation.host,
                       PrintSettings{.format = format_.empty() ? "text" : format_,
                                     .quiet = request_.input.quiet && !request_.input.header &&
                                              !request_.input.header_only});
    }
    auto recording =
        frontend::open_recording(invocation.host, request_.input.open(), request_.input.settings);
    std::vector<GroupHits> groups;
    if (!request_.input.header_only)
      groups = annotation::gather_hits(recording, request_.groups_events, skips_empty_);
    recording.conclude();
    if (printer_ && (request_.input.header || request_.input.header_only)) {
      printer_->require(PERFHOST_FORMAT_CAPTIONS, "a header");
      TableBuilder table;
      table.caption = frontend::describe_header(recording);
      printer_->print(table.build());
    }
    if (!request_.symbol.empty())
      is_chosen_ = annotation::choose_functions(groups, request_.symbol);
    annotation::SourceFiles sources(request_.listing.search);
    for (const auto& group : groups) print_group(group, sources);
    if (printer_) printer_->finish();
    flush_stdout();
    if (request_.symbol.empty() || !has_match_) note_nameless(recording.catalog(), groups);
    if (!skip_missing_) {
      for (const auto& message : missing_) invocation.host.warn(message);
      for (const auto& message : sources.missing()) invocation.host.warn(message);
    }
    for (const auto& message : sources.refusals()) invocation.host.warn(message);
    if (has_printed_ || request_.input.header_only) return 0;
    const auto& name = recording.name();
    if (groups.empty()) throw Error(name + " has no samples");
    if (has_match_ || request_.symbol.empty()) throw Error("there is no function to annotate");
    throw Error(fmt::format("{} has no samples in a function named '{}'", name, request_.symbol));
  }

 private:
  void declare_view(Options& options) {
    options.flag("skip-missing", skip_missing_, "Do not name the files that are missing");
    options.flag("stdio2", request_.listing.view.compact,
                 "Print offsets, arrows and only the costs that are not 0");
    colour_.declare(options);
    options.flag("skip-empty", skips_empty_, "Give no column to an event without samples");
    options.flag("dump-raw-trace,D", dumps_, "Print every record, and show nothing else");
    options.value("format", format_, "FORMAT", "Print tables: text, csv, json, or a plugin's");
    options.flag("print-line,l", request_.listing.view.summary,
                 "First list the hottest source lines");
  }

  void settle_options() {
    auto& reading = request_.input.settings;
    if (reading.most_frames != UINT32_MAX)
      throw UsageError("annotate reads no stacks: drop --max-stack");
    reading.stacks = reading.ordered_samples = false;
    reading.progress = !request_.input.quiet;
    request_.listing.settle(reading);
    request_.listing.view.colour = colour_.is_wanted();
    request_.listing.settings.finds_lines = request_.listing.view.source ||
                                            request_.listing.view.summary ||
                                            request_.listing.view.by_line;
  }

  bool is_wanted(const GroupHits& group, const FunctionHits& hits) const {
    const bool matches = is_chosen_ ? is_chosen_(hits) : !hits.by_address.empty();
    return matches &&
           100.0 * static_cast<double>(hits.totals.front().period) >=
               request_.least_percent * static_cast<double>(group.group.totals.front().period);
  }

  void print_group(const GroupHits& group, annotation::SourceFiles& sources) {
    for (const auto& hits : group.functions) {
      if (!is_wanted(group, hits)) continue;
      has_match_ = true;
      try {
        print(annotate(group.group, hits, sources, request_.listing.settings));
      } catch (const symbols::MissingCode& error) {
        note_missing(*hits.file, error.what());
      }
    }
  }

  void print(const annotation::AnnotatedFunction& function) {
    has_printed_ = true;
    const auto view = request_.listing.view.fitted_to(function);
    if (!printer_ || format_.empty()) return write_stdout(listing_text(function, view));
    for (auto& table : listing_tables(function, view)) printer_->print(table.build());
  }

  void note_missing(const model::File& file, const std::string& reason) {
    missing_.insert(
        annotation::printable(fmt::format("cannot annotate {}: {}", file.path, reason)));
  }

  // A file that is missing has no functions, so nothing has asked for it yet.
  void note_nameless(const model::Catalog& catalog, const std::vector<GroupHits>& groups) {
    for (const auto& group : groups) {
      for (const auto& [id, costs] : group.nameless) {
        const auto& file = catalog.files[id];
        if (!file.binary) continue;
        const auto reason = file.binary->why_no_code();
        const auto is_in_file = [&](const FunctionHits& hits) { return hits.file == &file; };
        if (!reason.empty() || std::ranges::none_of(group.functions, is_in_file)) {
          note_missing(file, reason.empty() ? "it has no symbols for its samples" : reason);
        }
      }
    }
  }

  frontend::AnnotateRequest request_;
  frontend::DisplayOptions display_;
  std::string format_;
  frontend::ColourOption colour_;
  bool skips_empty_ = false;
  bool dumps_ = false;
  bool skip_missing_ = false;

  annotation::FunctionTest is_chosen_;  // Empty without a symbol.
  std::optional<Printer> printer_;
  std::set<std::string> missing_;
  bool has_match_ = false;
  bool has_printed_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::Annotate>(
    "annotate", "Show the cost of each instruction and source line"))
