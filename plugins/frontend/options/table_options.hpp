#pragma once

#include <perfhost/options.hpp>
#include <perfhost/printer.hpp>

#include "engine/query/grouping/report_tables.hpp"

namespace perfhost::frontend {

// The options of `report` that shape its tables.
class TableOptions {
 public:
  void declare(Options& options);
  // Only those that `top` has too. Their settings come from this section.
  void declare_table(Options& options, const std::string& section);
  // Call once the options are applied. Some of the sort keys' own also shape the rest of a table.
  void follow_key_options(const Host& host);

  // Whether call chains are to have branches in them.
  bool wants_branch_history() const { return style_.chains.with_branches; }

  // What `mem report` starts from.
  void show_accesses(std::string keys) {
    shows_memory_ = layout_.show_samples = true;
    if (!keys.empty() && layout_.sort == configured_sort_) layout_.sort = std::move(keys);
  }

  // Call these in this order. `is_perfs_text` asks for perf's habits in the text format.
  void fit_format(const Printer& printer);
  std::vector<TableBuilder> make_tables(query::Recording& recording, const Filter& filter,
                                        bool is_perfs_text);

  // For the browser, which makes its own tables: call this first, and then ask for the other two.
  grouping::Layout fit_recording(query::Recording& recording);
  grouping::LayoutRequest& layout_request() { return layout_; }
  grouping::ReportStyle& style() { return style_; }

 private:
  void declare_columns(Options& options, const std::string& section);
  void declare_rows(Options& options);
  void declare_chains(Options& options);

  void ask_for_branch_history();
  void fit_branch_history(const query::Recording& recording);
  void check_leading_member(const query::Recording& recording) const;
  void fit_memory_mode(const query::Recording& recording);

  grouping::LayoutRequest layout_{.children = true};
  grouping::ReportStyle style_{.groups_events = std::nullopt};
  bool asked_for_chains_ = false;
  bool asked_for_history_ = false;
  bool shows_memory_ = false;
  std::string configured_sort_;
};

}  // namespace perfhost::frontend
