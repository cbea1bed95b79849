#include "totals.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>

namespace perfhost::kwork {
namespace {

// Of runs or of delays.
struct Total {
  const Work* work = nullptr;
  std::int32_t cpu = 0;
  std::uint64_t count = 0;
  std::uint64_t sum = 0;
  std::uint64_t longest = 0;
  std::uint64_t longest_start = 0;

  std::uint64_t average() const { return sum / count; }
  std::uint64_t longest_end() const { return longest_start + longest; }
  std::uint64_t value_of(std::string_view key) const {
    return key == "runtime" ? sum : key == "avg" ? average() : key == "max" ? longest : count;
  }
};

class Totals {
 public:
  void add(const Run& run, std::uint64_t start, std::uint64_t length) {
    auto& total = by_work_.try_emplace({run.work, run.cpu}, Total{run.work, run.cpu}).first->second;
    if (total.count++ == 0 || length > total.longest) {
      total.longest = length;
      total.longest_start = start;
    }
    total.sum += length;
  }

  std::vector<Total> sorted(const std::vector<std::string>& keys) const {
    const auto values = std::views::values(by_work_);
    std::vector<Total> rows(values.begin(), values.end());
    std::ranges::sort(rows, {}, [](const Total& row) { return std::tie(*row.work, row.cpu); });
    for (const auto& key : std::views::reverse(keys))
      std::ranges::stable_sort(rows, std::greater(),
                               [&](const Total& row) { return row.value_of(key); });
    return rows;
  }

 private:
  std::map<std::pair<const Work*, std::int32_t>, Total> by_work_;
};

// `measure` is "runtime" or "delay".
void print_rows(Analysis& analysis, RowTable<Total>& table, const std::string& measure) {
  table.column("count", "Count", &Total::count);
  table.column("max_" + measure + "_ns", "Max " + measure, &Total::longest, milliseconds_text);
  table.column("max_start_ns", "Max start", &Total::longest_start, seconds_text);
  table.column("max_end_ns", "Max end", &Total::longest_end, seconds_text);
  table.column("cpu", "CPU", &Total::cpu);
  add_work_columns(table, analysis.is_for_people());
  analysis.printer().print(table.build());
}

void print_summary(Analysis& analysis, std::span<const Total> rows, Range times) {
  Total all;
  for (const auto& row : rows) {
    all.count += row.count;
    all.sum += row.sum;
  }
  const std::uint64_t span = times.last - times.first;
  if (analysis.is_for_people()) {
    return write_stdout(fmt::format(
        "  Total count            : {:9}\n  Total runtime   (msec) : {:9.3f} ({:.3f}% of one CPU)\n"
        "  Total time span (msec) : {:9.3f}\n",
        all.count, static_cast<double>(all.sum) / 1e6, share_of(all.sum, span).value,
        static_cast<double>(span) / 1e6));
  }
  RowTable<Total> table("summary", {&all, 1});
  table.column("runtime_ns", "Runtime", &Total::sum);
  table.column("count", "Count", &Total::count);
  table.column("span_ns", "Time span", [&](const Total&) { return span; });
  analysis.printer().print(table.build());
}

}  // namespace

void ReportCommand::declare(Options& options) {
  request_.declare(options);
  declare_sort(options, keys_, {"runtime", "max", "count"},
               "Order by these: runtime (default), max or count");
  options.flag("with-summary,S", with_summary_, "Show the totals after the table");
}

int ReportCommand::run(const Invocation& invocation) const {
  Analysis analysis(invocation.host, request_);
  Totals totals;
  const auto times =
      analysis.read([&](const Run& run) { totals.add(run, run.start, run.runtime()); });
  const auto rows = totals.sorted(keys_);
  RowTable<Total> table("runtime", rows);
  table.column("runtime_ns", "Total runtime", &Total::sum, milliseconds_text);
  print_rows(analysis, table, "runtime");
  if (with_summary_) print_summary(analysis, rows, times);
  analysis.printer().finish();
  return 0;
}

void LatencyCommand::declare(Options& options) {
  request_.declare(options);
  declare_sort(options, keys_, {"avg", "max", "count"},
               "Order by these: avg (default), max or count");
}

int LatencyCommand::run(const Invocation& invocation) const {
  Analysis analysis(invocation.host, request_);
  Totals totals;
  analysis.read([&](const Run& run) {
    if (run.raised) totals.add(run, *run.raised, run.start - *run.raised);
  });
  const auto rows = totals.sorted(keys_);
  RowTable<Total> table("delay", rows);
  table.column("avg_delay_ns", "Avg delay", &Total::average, milliseconds_text);
  print_rows(analysis, table, "delay");
  analysis.printer().finish();
  return 0;
}

}  // namespace perfhost::kwork
