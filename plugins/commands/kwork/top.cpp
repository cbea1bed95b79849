#include "top.hpp"

#include <map>
#include <ranges>
#include <utility>

namespace perfhost::kwork {
namespace {

struct CpuTimes {
  std::int32_t cpu = 0;
  std::uint64_t threads = 0;
  std::uint64_t idle = 0;
  std::uint64_t irq = 0;
  std::uint64_t softirq = 0;
  std::uint64_t pending = 0;  // The interrupts since the last stay ended.
};

struct ThreadTime {
  const Work* work = nullptr;  // Under its last name.
  std::uint64_t runtime = 0;
};

struct Usage {
  std::map<std::int32_t, CpuTimes> cpus;
  std::map<std::int64_t, ThreadTime> threads;

  void add(const Run& run) {
    if (run.work->kind == Class::workqueue) return;
    auto& cpu = cpus.try_emplace(run.cpu, CpuTimes{run.cpu}).first->second;
    const auto without = [&](std::uint64_t time) {
      return run.runtime() - std::min(time, run.runtime());
    };
    if (run.work->kind != Class::sched) {
      const std::uint64_t own = without(run.interrupted);
      (run.work->kind == Class::irq ? cpu.irq : cpu.softirq) += own;
      cpu.pending += own;
      return;
    }
    const std::uint64_t own = without(std::exchange(cpu.pending, 0));
    if (run.work->number == 0) {
      cpu.idle += own;
      return;
    }
    cpu.threads += own;
    auto& thread = threads[run.work->number];
    thread = {run.work, thread.runtime + own};
  }
};

void print_cpus(Analysis& analysis, const Usage& usage, std::uint64_t span) {
  const auto values = std::views::values(usage.cpus);
  const std::vector<CpuTimes> rows(values.begin(), values.end());
  RowTable<CpuTimes> table("cpus", rows);
  table.caption = "Shares of " + milliseconds_text(span) + "\n\n";
  table.column("cpu", "CPU", &CpuTimes::cpu);
  const auto add = [&](const char* name, const char* heading, std::uint64_t CpuTimes::* time) {
    table.column(name, heading, [&](const CpuTimes& row) { return share_of(row.*time, span); });
  };
  add("threads", "Threads", &CpuTimes::threads);
  add("irq", "Irq", &CpuTimes::irq);
  add("softirq", "Softirq", &CpuTimes::softirq);
  add("idle", "Idle", &CpuTimes::idle);
  analysis.printer().print(table.build());
}

}  // namespace

void TopCommand::declare(Options& options) {
  request_.declare(options);
  declare_sort(options, keys_, {"rate", "runtime", "tid"},
               "Order by these: rate (default), runtime or tid");
}

int TopCommand::run(const Invocation& invocation) const {
  Analysis analysis(invocation.host, request_);
  Usage usage;
  const auto times = analysis.read_with_threads([&](const Run& run) { usage.add(run); });
  const std::uint64_t span = times.last - times.first;
  print_cpus(analysis, usage, span);

  std::vector<ThreadTime> rows;  // In the order of their ids.
  for (const auto& [tid, thread] : usage.threads) {
    if (request_.admits_name(*thread.work)) rows.push_back(thread);
  }
  if (keys_.empty() || keys_.front() != "tid")
    std::ranges::stable_sort(rows, std::greater(), &ThreadTime::runtime);
  RowTable<ThreadTime> table("threads", rows);
  table.column("rate", "%CPU", [&](const ThreadTime& row) { return share_of(row.runtime, span); });
  table.column("runtime_ns", "Runtime", &ThreadTime::runtime, milliseconds_text);
  table.column("tid", "Tid", [](const ThreadTime& row) { return row.work->number; });
  table.column("comm", "Command", [](const ThreadTime& row) { return row.work->name; });
  analysis.printer().print(table.build());
  analysis.printer().finish();
  return 0;
}

}  // namespace perfhost::kwork
