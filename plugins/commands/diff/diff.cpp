// Written on the SDK alone.
#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "block_diff.hpp"
#include "diff_table.hpp"
#include "gate.hpp"
#include "stream_diff.hpp"
#include "support/commands.hpp"
#include "support/habits.hpp"

namespace perfhost::diff {
namespace {

constexpr int regression_status = 2;

class Diff {
 public:
  static constexpr auto arguments = "[BASELINE [FILE...]]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto takes_options_of = "sort-key/1,stack-filter/1,format/1,analysis/1";
  static constexpr auto examples =
      "perfhost diff before.data after.data\n"
      "perfhost diff --fail-above 2 before.data after.data";
  static constexpr bool is_everyday = true;

  void declare(Options& options) {
    options.on_value(
        "compute,c", "HOW",
        "delta, delta-abs (default), ratio, wdiff:W1,W2, or cycles\nfor each block of code",
        [this](std::string_view text) { style_.method = Method::parse(text); });
    options.default_from("diff.compute");
    options.value("order,o", style_.order, "N",
                  "Order by the column of file N (default: 1; 0 is the baseline)");
    options.default_from("diff.order");
    options.value("sort,s", sources_.grouping.keys, "KEY[,...]",
                  "Match rows by these (default: dso,symbol)");
    options.flag("children", sources_.grouping.children,
                 "Charge each sample to the callers on its stack too");
    options.flag("baseline-only,b", style_.needs_match,
                 "Only rows that the baseline and another file both have");
    options.flag("period,p", style_.shows_periods, "Add columns of event counts");
    options.flag("formula,F", style_.shows_formulas, "Show how each change was worked out");
    options.flag("noise", noise_,
                 "Add each delta's sampling error, and mark those within it.\n"
                 "--no-noise makes the gates take the counts as exact");
    options.value("fail-above", limit_, "PERCENT",
                  "Exit with 2 if a row grew by more than this, beyond sampling noise");
    options.value("fail-total-above", total_limit_, "PERCENT",
                  "Exit with 2 if the total grew by more than this, beyond noise");
    sources_.filter.declare(options, "CdS ");
    sources_.names.declare(options);
    options.on_value(
        "percentage", "HOW",
        "Shares of all samples (absolute, default), or of those\nthat pass the filters (relative)",
        [this](std::string_view text) {
          sources_.grouping.relative = parse_relative(boost::to_lower_copy(std::string(text)));
        });
    options.default_from("hist.percentage");
    options.value("format", print_.format, "FORMAT",
                  "text (default), csv, json, html, or a plugin's");
    options.value("field-separator,t", print_.separator, "TEXT",
                  "Separate the columns with this, without padding");
    options.flag("cycles-hist", shows_spread_,
                 "With -c cycles, add each change's error and a histogram");
    options.flag("stream", compares_streams_,
                 "Compare the commonest sequences of branches, from record -b");
    options.flag("dump-raw-trace,D", dumps_, "Print every record of each file instead");
    declare_modules(options);
    options.flag("force,f", sources_.force, "Read files that another user owns");
    options.flag("quiet,q", print_.quiet, "Show no warnings or headings");
  }

  int run(const Invocation& invocation) {
    auto& paths = sources_.paths = invocation.arguments;
    if (paths.empty()) paths.emplace_back("perf.data");
    if (paths.size() == 1) paths.insert(paths.begin(), "perf.data.old");
    if (dumps_) {
      dump(invocation.host);
      return 0;
    }
    style_.shows_noise = noise_.value_or(false);
    sources_.needs_variance = noise_.value_or(has_gate());
    check_options();
    refuse_options_of_other_formats(invocation.host, print_.format);
    Printer printer(invocation.host, print_);
    if (!printer.takes_tables()) {
      hand_over_samples(invocation.host, printer);
      return 0;
    }
    if (compares_streams_ || compares_blocks()) {
      print_branches(invocation.host, printer);
      return 0;
    }
    const auto comparisons = compare(invocation.host, sources_);
    for (const auto& comparison : comparisons)
      printer.print(DiffTable(comparison, style_).make(paths).build());
    printer.finish();
    if (has_gate()) apply_gate(invocation.host, comparisons);
    return 0;
  }

 private:
  bool has_gate() const { return limit_ || total_limit_; }

  bool compares_blocks() const { return style_.method.kind == Method::Kind::cycles; }

  void print_branches(const Host& host, Printer& printer) const {
    if (has_gate() || style_.shows_periods || style_.shows_formulas || sources_.grouping.children ||
        sources_.grouping.keys != Sources().grouping.keys) {
      throw UsageError(
          "-c cycles and --stream cannot go with -s, -p, -F, --children or a limit to fail above");
    }
    for (auto& table : compares_streams_ ? compare_streams(host, sources_)
                                         : compare_blocks(host, sources_, shows_spread_))
      printer.print(table.build());
    printer.finish();
  }

  void dump(const Host& host) const {
    if (has_gate()) throw UsageError("-D compares nothing, so it cannot fail a build");
    for (const auto& path : sources_.paths) {
      host.run_command({"report",
                        {{"dump-raw-trace"},
                         {"input", path},
                         {"format", print_.format},
                         {"force", std::nullopt, !sources_.force}}});
    }
  }

  void apply_gate(const Host& host, const std::vector<Comparison>& comparisons) const {
    const auto [regression, within_noise, is_total_within_noise] =
        judge({style_.method, limit_, total_limit_, style_.needs_match, noise_.value_or(true)},
              comparisons);
    if (!regression.empty()) throw Error(print_.quiet ? "" : regression, regression_status);
    if (isatty(STDERR_FILENO) == 0) return;
    const auto warn = [&](std::optional<double> limit, const std::string& place) {
      host.warn(fmt::format(
          "sampling noise explains the growth above {}% in {}: record for longer to tell",
          limit.value_or(0), place));
    };
    if (is_total_within_noise) warn(total_limit_, "the total");
    if (within_noise != 0) warn(limit_, fmt::format("{} of the rows", within_noise));
  }

  // A format such as html compares the stacks themselves, so no table is made.
  void hand_over_samples(const Host& host, Printer& printer) const {
    printer.require(PERFHOST_FORMAT_MANY_RECORDINGS, "a comparison");
    if (printer.can(PERFHOST_FORMAT_OWN_DESTINATION))
      throw UsageError("format '" + print_.format + "' is for `export`");
    const DiffStyle usual;
    const auto refuse = [&](bool is_given, const std::string& option) {
      if (is_given) throw UsageError("format '" + print_.format + "' has no use for " + option);
    };
    refuse(style_.method.kind != usual.method.kind && !host.setting("diff.compute"), "--compute");
    refuse(style_.order != usual.order && !host.setting("diff.order"), "--order");
    refuse(sources_.grouping.keys != Sources().grouping.keys, "--sort");
    refuse(compares_streams_, "--stream");
    refuse(style_.needs_match, "--baseline-only");
    refuse(style_.shows_periods, "--period");
    refuse(style_.shows_formulas, "--formula");
    refuse(style_.shows_noise, "--noise");
    refuse(sources_.grouping.children, "--children");
    refuse(limit_.has_value(), "--fail-above");
    refuse(total_limit_.has_value(), "--fail-total-above");
    for (std::size_t file = 0; file < sources_.paths.size(); ++file) {
      auto recording = open_recording(host, sources_, file, printer.can(PERFHOST_FORMAT_SUMS));
      printer.print_samples(recording);
    }
    printer.finish();
  }

  void check_options() const {
    if (style_.order >= sources_.paths.size())
      throw UsageError("option --order: there is no file " + std::to_string(style_.order));
    if (print_.separator == ".") throw UsageError("'.' stands for the separator inside a cell");
    if (style_.shows_noise && !style_.method.is_delta())
      throw UsageError("--noise needs -c delta or delta-abs");
    if (shows_spread_ && !compares_blocks()) throw UsageError("--cycles-hist needs -c cycles");
    if (compares_streams_ && compares_blocks()) throw UsageError("give --stream or -c cycles");
    check_limit(limit_, "--fail-above");
    check_limit(total_limit_, "--fail-total-above");
  }

  void check_limit(std::optional<double> limit, const std::string& option) const {
    if (!limit) return;
    if (std::min(style_.method.baseline_weight, style_.method.other_weight) <= 0)
      throw UsageError(option + " needs the weights of wdiff to be positive");
    if (!(*limit >= 0))
      throw UsageError("option " + option + ": expected a number that is not negative");
  }

  Sources sources_;
  DiffStyle style_;
  PrintSettings print_;
  std::optional<double> limit_;
  std::optional<double> total_limit_;
  std::optional<bool> noise_;
  bool shows_spread_ = false;
  bool compares_streams_ = false;
  bool dumps_ = false;
};

}  // namespace
}  // namespace perfhost::diff

PERFHOST_PLUGIN(
    perfhost::command<perfhost::diff::Diff>("diff", "Show how recordings differ from a baseline"))
