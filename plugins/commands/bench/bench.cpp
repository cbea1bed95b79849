// Each benchmark is a command named "bench COLLECTION NAME", so any plugin can add one.
#include <fmt/format.h>

#include <algorithm>
#include <perfhost/command.hpp>
#include <perfhost/suggest.hpp>

#include "benchmark.hpp"

namespace perfhost::bench {
namespace {

constexpr auto format_setting = "bench.format";
constexpr auto repeat_setting = "bench.repeat";
constexpr auto format_help = "default, simple, or a format of tables such as csv or json";
constexpr auto repeat_help = "How often to run (default: 1; 10 for futex wake and requeue)";

struct Entry {
  std::string command;
  std::string collection;
  std::string name;
  std::string summary;
};

std::vector<Entry> installed_benchmarks(const Host& host) {
  std::vector<Entry> entries;
  for (const auto& provider : host.providers()) {
    if (std::string_view(provider.interface_id) != PERFHOST_COMMAND_1) continue;
    const auto words = split_list(provider.name);
    if (provider.problem == nullptr && words.size() == 3 && words[0] == "bench")
      entries.push_back({provider.name, words[1], words[2], provider.summary});
  }
  return entries;
}

void keep_chosen(std::vector<Entry>& entries, std::string Entry::* part, std::string_view noun,
                 const std::string& typed) {
  if (typed == "all") return;
  std::vector<std::string> known;
  for (const auto& entry : entries) {
    if (std::ranges::count(known, entry.*part) == 0) known.push_back(entry.*part);
  }
  std::erase_if(entries, [&](const Entry& entry) { return entry.*part != typed; });
  if (entries.empty()) throw UsageError(unknown_name_message(noun, typed, known));
}

void list(const std::vector<Entry>& entries) {
  for (const auto& entry : entries)
    write_stdout(fmt::format("  {:18}{}\n", entry.collection + " " + entry.name, entry.summary));
  write_stdout("\n'all' stands for every collection or benchmark. Add --help for its options.\n");
}

class Bench {
 public:
  static constexpr auto arguments = "[COLLECTION [BENCHMARK [OPTIONS]]]";
  static constexpr auto examples =
      "perfhost bench\n"
      "perfhost bench sched pipe";

  void declare(Options& options) {
    options.value("format,f", format_, "STYLE", format_help);
    declare_count(options, "repeat,r", rounds_, repeat_help);
  }

  int run(const Invocation& invocation) const {
    const auto& host = invocation.host;
    auto words = invocation.arguments;
    if (words.size() == 1 && words[0] == "all") words.emplace_back("all");
    auto entries = installed_benchmarks(host);
    if (!words.empty()) keep_chosen(entries, &Entry::collection, "collection", words[0]);
    if (words.size() < 2 || words[1] == "--help" || words[1] == "-h") {
      list(entries);
      return 0;
    }
    keep_chosen(entries, &Entry::name, "benchmark", words[1]);
    // Benchmarks have other uses for the letters -f and -r.
    CommandCall call{.words = {words.begin() + 2, words.end()}};
    if (!format_.empty()) call.options.push_back({"format", format_});
    if (rounds_ != 0) call.options.push_back({"repeat", std::to_string(rounds_)});
    for (const auto& entry : entries) {
      if (&entry != &entries.front()) write_stdout("\n");
      call.command = entry.command;
      host.run_command(call);
    }
    return 0;
  }

 private:
  std::string format_;
  unsigned rounds_ = 0;
};

template <auto make_benchmark>
class Run {
 public:
  static constexpr auto examples =
      "perfhost bench sched pipe --repeat 5\nperfhost bench --format simple mem memcpy";

  void declare(Options& options) {
    benchmark_->declare(options);
    options.value("format", format_, "FORMAT", format_help);
    options.default_from(format_setting);
    declare_count(options, "repeat", rounds_, repeat_help);
    options.default_from(repeat_setting);
  }

  int run(const Invocation& invocation) const {
    Report report(invocation.host, benchmark_->name(), format_);
    benchmark_->begin(report);
    for (unsigned round = 0; round < rounds_; ++round) benchmark_->run_round(report);
    benchmark_->end(report);
    report.finish();
    return 0;
  }

 private:
  std::unique_ptr<Benchmark> benchmark_ = make_benchmark();
  std::string format_ = "default";
  unsigned rounds_ = benchmark_->usual_rounds();
};

}  // namespace
}  // namespace perfhost::bench

using namespace perfhost::bench;
using perfhost::command;

PERFHOST_PLUGIN(
    command<Bench>("bench", "Time the scheduler, system calls, memory and futexes"),
    command<Run<make_sched_messaging>>("bench sched messaging",
                                       "Groups of tasks that send each other short messages"),
    command<Run<make_sched_pipe>>("bench sched pipe", "Round trips between two tasks, over pipes"),
    command<Run<make_syscall_basic>>("bench syscall basic", "The cost of a trivial system call"),
    command<Run<make_mem_memcpy>>("bench mem memcpy", "The speed of copying memory"),
    command<Run<make_mem_memset>>("bench mem memset", "The speed of filling memory"),
    command<Run<make_numa_mem>>("bench numa mem",
                                "Memory bandwidth, with tasks bound to CPUs and nodes"),
    command<Run<make_futex_hash>>("bench futex hash", "Look-ups in the kernel's table of futexes"),
    command<Run<make_futex_wake>>("bench futex wake", "Waking the threads that wait on a futex"),
    command<Run<make_futex_requeue>>("bench futex requeue",
                                     "Moving waiting threads to another futex"))
