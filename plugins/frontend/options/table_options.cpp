#include "frontend/options/table_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "engine/query/branch_history.hpp"

namespace perfhost::frontend {
namespace {

using grouping::ChainStyle;

// A recording's branches may instead be the CPU's record of the call stack.
bool shows_branches_by_default(const query::Recording& recording) {
  return recording.has_branches() &&
         std::ranges::none_of(recording.events(), [](const events::Event& event) {
           return (event.attributes.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0;
         });
}

// As in perf, a filter of one name takes the place of its column, unless no key would be left.
// Returns each such key with its name.
using KeysAndNames = std::vector<std::pair<std::string_view, std::string>>;
KeysAndNames elide_filtered_keys(grouping::Layout& layout, const Filter& filter) {
  KeysAndNames elided;
  auto columns = layout.columns;
  for (const auto& [key, list] :
       {std::pair{"dso", filter.dsos}, {"comm", filter.comms}, {"symbol", filter.symbols}}) {
    const auto names = query::parse_name_list(list);
    const auto found = std::ranges::find(layout.keys, key, &grouping::KeyProvider::name);
    if (names.size() != 1 || found == layout.keys.end()) continue;
    elided.emplace_back(key, *names.begin());
    std::erase(columns, grouping::Field(static_cast<std::size_t>(found - layout.keys.begin())));
  }
  if (layout.levels.empty() && !layout.branches && std::ranges::any_of(columns, grouping::is_key))
    layout.columns = std::move(columns);
  return elided;
}

std::string caption_of(const KeysAndNames& elided, const query::NameChoice& symbols) {
  std::string caption;
  for (const auto& [key, name] : elided)
    caption += fmt::format("{}: {}\n", key, key == "symbol" ? symbols.meaning_of(name) : name);
  return caption;
}

}  // namespace

void TableOptions::declare(Options& options) {
  declare_table(options, "report");
  options.value("fields,F", layout_.fields, "KEY[,...]",
                "The columns: keys, overhead, overhead_children, sample, period");
  declare_rows(options);
  declare_chains(options);
}

void TableOptions::declare_table(Options& options, const std::string& section) {
  declare_columns(options, section);
  options.flag("hierarchy,H", layout_.hierarchy, "Give each key a level, or each {KEY,...}");
  options.on_value("percent-limit", "PERCENT", "Hide smaller rows and call chains",
                   [this](std::string_view text) {
                     style_.least_percent = parse_number<double>(text);
                     if (std::isnan(style_.least_percent) || style_.least_percent < 0 ||
                         style_.least_percent > 100)
                       throw Error("expected a number from 0 to 100");
                     style_.chains.threshold = style_.least_percent;
                   });
  options.default_from(section + ".percent-limit");
  options.on_value(
      "percentage", "HOW",
      "Shares of all samples (absolute, default), or of those\nthat pass the filters (relative)",
      [this](std::string_view text) {
        style_.relative = parse_relative(boost::to_lower_copy(std::string(text)));
      });
  options.default_from("hist.percentage");
  options.custom("branch-history", PERFHOST_VALUE_NONE, "",
                 "Show the branches that led to each sample as its call chain",
                 [this](const Options::Use& use) {
                   asked_for_history_ = style_.chains.with_branches = !use.negated;
                   if (asked_for_history_) ask_for_branch_history();
                 });
  auto& chains = style_.chains;
  for (const std::string key : {"print-type", "order", "sort-key", "threshold"}) {
    options.on_setting("call-graph." + key, [&](std::string_view word) { chains.apply(word); });
  }
  options.on_setting("call-graph.print-limit", [&](std::string_view text) {
    chains.most_branches = parse_number<std::uint32_t>(text);
  });
}

// What has branched need not be on the stack, so there are no children to charge.
void TableOptions::ask_for_branch_history() {
  style_.chains.frames = ChainStyle::Frames::address;
  layout_.usual_keys = "srcline,symbol,dso";
  layout_.children = false;
}

void TableOptions::declare_columns(Options& options, const std::string& section) {
  options.value("sort,s", layout_.sort, "KEY[,...]",
                fmt::format("Group and order by these (default: {}dso,symbol, or trace).\n"
                            "'perfhost --help' lists the keys. A tracepoint's field is one too",
                            section == "top" ? "" : "comm,"));
  options.on_setting(section + ".sort_order",
                     [this](std::string_view keys) { layout_.sort = configured_sort_ = keys; });
  options.flag("show-nr-samples,n", layout_.show_samples, "Add a column of sample counts");
  options.flag("show-total-period", layout_.show_period, "Add a column of event counts");
  options.flag("show-cpu-utilization", layout_.show_modes,
               "Add the shares in the kernel and in user space");
  options.flag("showcpuutilization", layout_.show_modes, "An older name of --show-cpu-utilization");
  options.flag("children", layout_.children, "Also charge samples to their callers (default)");
  options.default_from(section + ".children");
  options.flag("group", style_.groups_events,
               "Show a group's events side by side (default), or else all");
  options.on_setting(section + ".group", [this](std::string_view text) {
    if (!parse_truth(text)) style_.groups_events = false;
  });
  options.value("group-sort-idx", layout_.leading_member, "N",
                "Order a group's rows by its event N, counted from 0");
  options.on_value("column-widths,w", "N[,...]", "Fix the widths of the columns. 0 leaves one free",
                   [this](std::string_view list) {
                     style_.widths.clear();
                     for (const auto& item : split_list(list))
                       style_.widths.push_back(parse_number<std::uint16_t>(item));
                   });
}

void TableOptions::declare_rows(Options& options) {
  options.flag("branch-stack,b", layout_.branches,
               "Count branches, not samples (default if there are any)");
  options.flag("mem-mode", shows_memory_,
               "Count samples by their weight, and group them by the data that they accessed");
  options.flag("exclude-other,x", style_.needs_parent,
               "Only samples whose stack has a function of --parent");
  options.flag("hide-unresolved,U", style_.hides_unresolved,
               "Leave out samples that have no symbol");
  options.flag("skip-empty", style_.skips_empty, "Leave out events without samples (default)");
  options.default_from("report.skip-empty");
}

void TableOptions::declare_chains(Options& options) {
  auto& chains = style_.chains;
  options.custom("call-graph,g", PERFHOST_VALUE_OPTIONAL, "WORD,...",
                 "How to show call chains: graph, fractal, flat, folded or none;\n"
                 "a threshold in percent, then a limit; caller or callee;\n"
                 "function, srcline or address; percent, period or count; branch\n"
                 "(default: graph,0.5,function,percent)",
                 [&](const Options::Use& use) {
                   chains.apply(use.negated ? "none" : use.value.value_or(""));
                   asked_for_chains_ = chains.shape != ChainStyle::Shape::none;
                 });
  options.flag("inverted,G", chains.callers_first, "Short for -g caller");
}

void TableOptions::follow_key_options(const Host& host) {
  layout_.show_parent = host.option("parent").has_value();
  layout_.shows_raw_fields = host.flag("raw-trace", "sort.raw-trace");
  style_.chains.with_full_paths = host.flag("full-source-path", "sort.full-source-path");
}

void TableOptions::fit_format(const Printer& printer) {
  if (asked_for_chains_) printer.require(PERFHOST_FORMAT_CHAINS, "call chains");
  if (!printer.can(PERFHOST_FORMAT_CHAINS)) style_.chains.shape = ChainStyle::Shape::none;
}

void TableOptions::fit_memory_mode(const query::Recording& recording) {
  if (layout_.branches == true) throw UsageError("--mem-mode and -b cannot be combined");
  if (std::ranges::none_of(recording.events(), [](const events::Event& event) {
        return (event.attributes.sample_type & (PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_ADDR)) != 0;
      })) {
    throw Error("the recording has no memory accesses: make one with 'mem record' or 'record -d'");
  }
  recording.settings().weighs = true;
  layout_.branches = layout_.children = false;
  auto& sort = layout_.sort;
  if (sort == configured_sort_) sort.clear();
  const bool has_own_columns = !layout_.fields.empty() && !layout_.fields.starts_with('+');
  if (sort.empty() ? has_own_columns : !sort.starts_with('+')) return;
  // Only POWER measures the stages of its pipeline.
  const bool has_stages = recording.architecture().starts_with("ppc");
  sort = fmt::format(
      "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat,{}{}",
      has_stages ? "local_p_stage_cyc," : "", sort.empty() ? "" : sort.substr(1));
}

void TableOptions::fit_branch_history(const query::Recording& recording) {
  if (std::ranges::none_of(recording.events(), query::BranchHistory::is_recorded_by)) {
    if (asked_for_history_) throw Error("the recording has no branches: record with -b");
    return;
  }
  if (layout_.branches == true)
    throw UsageError("-b counts branches, so it cannot go with showing them in call chains");
  recording.settings().adds_branches = true;
  layout_.branches = false;
}

void TableOptions::check_leading_member(const query::Recording& recording) const {
  if (layout_.leading_member == 0) return;
  const std::vector<bool> all(recording.events().size(), true);
  for (const auto& set : grouping::choose_event_sets(recording, all, style_.groups_events)) {
    if (layout_.leading_member < set.events.size()) return;
  }
  recording.host().warn(
      fmt::format("--group-sort-idx: no group has an event {}, so the first orders the rows",
                  layout_.leading_member));
}

grouping::Layout TableOptions::fit_recording(query::Recording& recording) {
  const auto& host = recording.host();
  follow_key_options(host);
  layout_.shows_guests = recording.settings().side >= symbols::Side::guest;
  if (shows_memory_) fit_memory_mode(recording);
  if (wants_branch_history()) fit_branch_history(recording);
  check_leading_member(recording);
  if (!layout_.branches && shows_branches_by_default(recording)) layout_.branches = true;
  layout_.children = layout_.children && recording.has_stacks();
  auto layout = grouping::make_layout(recording, layout_);
  const bool needs_stacks =
      asked_for_chains_ || style_.needs_parent || layout.has_key_on(PERFHOST_DEPENDS_ON_STACK);
  if (needs_stacks && !recording.has_stacks()) {
    host.warn("the recording has no call stacks: record with -g or --call-graph dwarf");
  } else if (asked_for_chains_ && layout.branches) {
    host.warn("branches have no call chains: add --no-branch-stack to see the samples'");
  }
  return layout;
}

std::vector<TableBuilder> TableOptions::make_tables(query::Recording& recording,
                                                    const Filter& filter, bool is_perfs_text) {
  auto layout = fit_recording(recording);
  const auto elided = is_perfs_text ? elide_filtered_keys(layout, filter) : KeysAndNames();
  auto tables = make_report_tables(recording, layout, style_);
  if (!tables.empty())
    tables.front().caption.insert(0, caption_of(elided, recording.filter().symbols()));
  return tables;
}

}  // namespace perfhost::frontend
