#include <fmt/format.h>
#include <unistd.h>

#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <set>

#include "commands/browse/handover.hpp"
#include "frontend/options/listing_options.hpp"
#include "listing.hpp"
#include "engine/dump/header_text.hpp"
#include "frontend/options/input_options.hpp"

namespace perfhost {
namespace {

using annotation::FunctionHits;
using annotation::GroupHits;

class Annotate {
 public:
  static constexpr auto arguments = "[SYMBOL]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto browser = "browse annotate";
  static constexpr auto browser_setting = "tui.annotate";

  void declare(Options& options) {
    input_.declare(options, "cdSC");
    options.value("symbol,s", symbol_, "NAME", "The function (default: all that have samples)");
    options.value("percent-limit", limit_, "PERCENT", "Leave out functions with a lower share");
    options.flag("group", together_, "A column for each event (default for a recorded group)");
    options.flag("skip-missing", skip_missing_, "Do not name the files that are missing");
    listing_.declare_all(options);
    declare_view(options);
  }

  int run(const Invocation& invocation) {
    settle_options(invocation.arguments);
    if (!format_.empty() || input_.header || input_.header_only) {
      printer_.emplace(invocation.host, PrintSettings{.format = format_.empty() ? "text" : format_,
                                                      .quiet = input_.quiet && !input_.header &&
                                                               !input_.header_only});
    }
    query::Recording recording(invocation.host, input_.open(), input_.settings);
    std::vector<GroupHits> groups;
    if (!input_.header_only) groups = annotation::gather_hits(recording, together_);
    recording.conclude();
    if (printer_ && (input_.header || input_.header_only)) {
      printer_->require(PERFHOST_FORMAT_CAPTIONS, "a header");
      TableBuilder table;
      table.caption =
          dump::describe_header(recording.reader().input(), recording.reader().metadata());
      printer_->print(table.build());
    }
    annotation::SourceFiles sources(listing_.search);
    for (const auto& group : groups) print_group(group, sources);
    if (printer_) printer_->finish();
    flush_stdout();
    if (symbol_.empty() || !has_match_) note_nameless(recording.catalog(), groups);
    if (!skip_missing_) {
      for (const auto& message : missing_) invocation.host.warn(message);
      for (const auto& message : sources.missing()) invocation.host.warn(message);
    }
    for (const auto& message : sources.refusals()) invocation.host.warn(message);
    if (has_printed_ || input_.header_only) return 0;
    const auto& name = recording.reader().input().name;
    if (groups.empty()) throw Error(name + " has no samples");
    if (has_match_ || symbol_.empty()) throw Error("there is no function to annotate");
    throw Error(fmt::format("{} has no samples in a function named '{}'", name, symbol_));
  }

 private:
  void declare_view(Options& options) {
    options.flag("stdio2", view_.compact,
                 "Print offsets, arrows and only the costs that are not 0");
    options.on_value("stdio-color", "WHEN", "always, never or auto (default)", [this](auto text) {
      colour_ = text == "auto"
                    ? std::nullopt
                    : std::optional(text == "always" || (text != "never" && parse_truth(text)));
    });
    options.value("format", format_, "FORMAT", "Print tables: text, csv, json, or a plugin's");
    options.flag("print-line,l", view_.summary, "First list the hottest source lines");
  }

  void settle_options(const std::vector<std::string>& words) {
    if (words.size() + (symbol_.empty() ? 0 : 1) > 1) throw UsageError("name only one symbol");
    if (!words.empty()) symbol_ = words.front();
    auto& reading = input_.settings;
    if (reading.most_frames != UINT32_MAX)
      throw UsageError("annotate reads no stacks: drop --max-stack");
    reading.stacks = reading.ordered_samples = false;
    reading.progress = !input_.quiet;
    listing_.settle(reading);
    view_.colour = colour_.value_or(isatty(STDOUT_FILENO) != 0);
    listing_.settings.finds_lines = view_.source || view_.summary || view_.by_line;
  }

  bool is_wanted(const GroupHits& group, const FunctionHits& hits) const {
    const bool matches = symbol_.empty() ? !hits.by_address.empty() : hits.is_named(symbol_);
    return matches && 100.0 * static_cast<double>(hits.totals.front().period) >=
                          limit_ * static_cast<double>(group.group.totals.front().period);
  }

  void print_group(const GroupHits& group, annotation::SourceFiles& sources) {
    for (const auto& hits : group.functions) {
      if (!is_wanted(group, hits)) continue;
      has_match_ = true;
      try {
        print(annotate(group.group, hits, sources, listing_.settings));
      } catch (const symbols::MissingCode& error) {
        note_missing(*hits.file, error.what());
      }
    }
  }

  void print(const annotation::AnnotatedFunction& function) {
    has_printed_ = true;
    if (!printer_ || format_.empty()) return write_stdout(listing_text(function, view_));
    for (auto& table : listing_tables(function, view_)) printer_->print(table.build());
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

  frontend::InputOptions input_;
  annotation::ListingOptions listing_;
  AnnotationView& view_ = listing_.view;
  std::string symbol_;
  std::string format_;
  double limit_ = 0;
  std::optional<bool> together_;
  std::optional<bool> colour_;
  bool skip_missing_ = false;

  std::optional<Printer> printer_;
  std::set<std::string> missing_;
  bool has_match_ = false;
  bool has_printed_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::handover::command<perfhost::Annotate>(
    "annotate", "Show the cost of each instruction and source line"))
