#pragma once

#include <perfhost/analysis.hpp>

#include "rows.hpp"
#include "selection.hpp"
#include "support/trace_source.hpp"

namespace perfhost::lock {

// The options that may come before the action too.
struct CommonOptions {
  TraceSource source;
  NameSources names;
  std::string table_path;
  bool is_verbose = false;
  bool is_quiet = false;

  void declare(Options& options);
};

struct ReportRequest {
  CommonOptions common;
  Selection selection;
  RowKind rows = RowKind::lock_or_caller;
  Statistic order;
  std::vector<Statistic> fields;
  std::size_t most_rows = SIZE_MAX;
  std::size_t most_frames = 8;
  std::uint32_t skipped_callers = 0;
  bool shows_worst_stacks = false;
  std::string format = "text";
  std::string separator;
  std::string saved_path;  // Where to write the waits as a recording, if anywhere.

  ReportRequest(std::string_view usual_order, std::string_view usual_fields);
  void declare(Options& options);
  // Declares a flag that chooses other rows.
  void declare_rows(Options& options, std::string_view names, RowKind kind, std::string help);
  bool needs_cgroups() const { return rows == RowKind::cgroup || !selection.cgroups.empty(); }

  // Throws for what would only fail after a recording has been made.
  void check(const Host& host) const;
};

void report(const Host& host, const ReportRequest& request);

}  // namespace perfhost::lock
