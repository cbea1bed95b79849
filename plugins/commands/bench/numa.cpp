// Memory bandwidth of processes and threads that share some memory and keep some to themselves.
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>

#include "numa_memory.hpp"
#include "system/machine.hpp"

namespace perfhost::bench {
namespace {

// A number for each task: "0,2-3,1x2" gives 0, 2, 3, 1 and 1.
std::vector<int> parse_places(std::string_view list) {
  std::vector<int> places;
  for (const auto& item : split_list(list)) {
    const auto cross = item.find('x');
    const auto times = cross == item.npos ? 1 : parse_number<std::uint16_t>(item.substr(cross + 1));
    for (const int place : kernel::parse_cpu_list(item.substr(0, cross))) {
      places.insert(places.end(), static_cast<std::size_t>(times), place);
      if (places.size() > most_tasks) throw Error("the list is longer than there can be tasks");
    }
  }
  return places;
}

std::size_t bytes_in(double megabytes) { return static_cast<std::size_t>(megabytes * (1 << 20)); }

struct Settings {
  unsigned processes = 1;
  unsigned threads = 1;  // In each process.
  double global_megabytes = 1;
  double process_megabytes = 0;
  double locked_megabytes = 0;
  double thread_megabytes = 0;
  unsigned loops = 0;  // 0 for no limit.
  unsigned seconds = 5;
  unsigned pause_microseconds = 0;
  std::vector<int> cpus;  // For the first tasks.
  std::vector<int> nodes;
  MemorySettings memory;

  unsigned tasks() const { return processes * threads; }

  void bind(unsigned task) const {
    if (task < cpus.size()) bind_to_cpus({&cpus[task], 1});
    if (task < nodes.size()) bind_to_node(nodes[task]);
  }
};

struct TaskResult {
  Clock::time_point end;
  double seconds;
  double bytes;
};

// What each forked process holds and does.
class Process {
 public:
  Process(const Settings& settings, unsigned number, const Region& global,
          std::span<TaskResult> results)
      : settings_(settings), first_task_(number * settings.threads), global_(global) {
    // Its memory goes where its first thread does. Other threads must not inherit that binding.
    Workers first(Workers::Kind::threads);
    first.add([this] {
      settings_.bind(first_task_);
      shared_ = std::make_unique<Region>(bytes_in(settings_.process_megabytes), MAP_PRIVATE,
                                         settings_.memory);
    });
    first.start();
    first.join();
    for (unsigned thread = 0; thread < settings.threads; ++thread) {
      const unsigned task = first_task_ + thread;
      auto& own = own_.emplace_back();
      crew_.add([=, this, &own] { results[task] = work(thread, own->words()); },
                [=, this, &own] {
                  settings_.bind(task);
                  own = std::make_unique<Region>(bytes_in(settings_.thread_megabytes), MAP_PRIVATE,
                                                 settings_.memory);
                });
    }
    crew_.wait_until_prepared();
  }

  void run() {
    crew_.start();
    crew_.join();
  }

 private:
  TaskResult work(unsigned thread, std::span<std::uint64_t> own) {
    const Share among_all{first_task_ + thread, settings_.tasks()};
    const Share in_process{thread, settings_.threads};
    const auto shared = shared_->words();
    const auto locked = shared.first(bytes_in(settings_.locked_megabytes) / sizeof(std::uint64_t));
    Walker walker(settings_.memory, among_all.index);
    const auto start = Clock::now();
    for (std::uint64_t loop = 1;; ++loop) {
      walker.pass(global_.words(), among_all, loop);
      walker.pass(shared, in_process, loop);
      walker.pass(own, {}, loop);
      if (!locked.empty() || settings_.pause_microseconds != 0) {
        const std::scoped_lock turn(lock_);
        std::this_thread::sleep_for(std::chrono::microseconds(settings_.pause_microseconds));
        walker.pass(locked, in_process, loop);
      }
      const double seconds = seconds_since(start);
      if (loop == settings_.loops || seconds >= settings_.seconds)
        return {Clock::now(), seconds, static_cast<double>(walker.bytes())};
    }
  }

  const Settings& settings_;
  unsigned first_task_;
  const Region& global_;
  std::unique_ptr<Region> shared_;
  std::deque<std::unique_ptr<Region>> own_;  // By thread.
  std::mutex lock_;
  Workers crew_{Workers::Kind::threads};
};

class Numa : public Benchmark {
 public:
  std::string name() const override { return "numa/mem"; }

  void declare(Options& options) override {
    auto& chosen = settings_;
    declare_count(options, "nr_proc,p", chosen.processes, "Processes (default: 1)", most_tasks);
    declare_count(options, "nr_threads,t", chosen.threads, "Threads in each (default: 1)",
                  most_tasks);
    declare_size(options, "mb_global,G", chosen.global_megabytes,
                 "Memory that all share (default: 1)");
    declare_size(options, "mb_proc,P", chosen.process_megabytes, "Memory of each process");
    declare_size(options, "mb_proc_locked,L", chosen.locked_megabytes,
                 "How much of that to go through again, under a lock");
    declare_size(options, "mb_thread,T", chosen.thread_megabytes, "Memory of each thread");
    declare_count(options, "nr_loops,l", chosen.loops, "Stop after so many passes");
    declare_count(options, "nr_secs,s", chosen.seconds, "Stop after so many seconds (default: 5)");
    options.value("usleep,u", chosen.pause_microseconds, "N",
                  "Microseconds to sleep in each pass, under the lock");
    options.on_value("cpus,C", "LIST", "The CPUs of the first tasks, such as 0,2-3,1x2",
                     [&](std::string_view list) { chosen.cpus = parse_places(list); });
    options.on_value("memnodes,M", "LIST", "The memory nodes of the first tasks",
                     [&](std::string_view list) { chosen.nodes = parse_places(list); });
    chosen.memory.declare(options);
    options.flag("show_details,d", shows_tasks_, "Show the speed of each thread too");
    options.flag("quiet,q", is_quiet_, "Show the results alone, in words");
  }

  void begin(Report& report) override {
    const auto& chosen = settings_;
    if (std::uint64_t{chosen.processes} * chosen.threads > most_tasks)
      throw UsageError(fmt::format("there can be at most {} tasks", most_tasks));
    if (chosen.locked_megabytes > chosen.process_megabytes)
      throw UsageError("-L is a part of -P, and cannot be larger");
    const double megabytes = chosen.global_megabytes + chosen.processes * chosen.process_megabytes +
                             chosen.tasks() * chosen.thread_megabytes;
    require_memory(megabytes * (1 << 20));
    if (bytes_in(std::max({chosen.global_megabytes, chosen.process_megabytes,
                           chosen.thread_megabytes})) < sizeof(std::uint64_t))
      throw UsageError("there is no memory to go through: give -G, -P or -T");
    if (!chosen.memory.reads && !chosen.memory.writes &&
        !(chosen.memory.clears && chosen.memory.walks_at_random))
      throw UsageError("the tasks must read or write");
    if (is_quiet_) return;
    report.say(fmt::format("# {} processes of {} threads, on {} MB in all\n\n", chosen.processes,
                           chosen.threads, megabytes),
               "");
  }

  void run_round(Report& report) override {
    const Region global(bytes_in(settings_.global_megabytes), MAP_SHARED, settings_.memory);
    const Pages result_pages(settings_.tasks() * sizeof(TaskResult), MAP_SHARED);
    const std::span results(static_cast<TaskResult*>(result_pages.data()), settings_.tasks());
    std::unique_ptr<Process> process;  // Each child makes its own.
    Workers workers(Workers::Kind::processes);
    for (unsigned number = 0; number < settings_.processes; ++number) {
      workers.add([&] { process->run(); },
                  [&] { process = std::make_unique<Process>(settings_, number, global, results); });
    }
    const auto start = workers.start();
    workers.join();
    summarize(report, results, start);
  }

 private:
  static void declare_size(Options& options, std::string_view names, double& megabytes,
                           std::string help) {
    options.on_value(names, "MB", std::move(help), [&megabytes](std::string_view text) {
      megabytes = parse_number<double>(text);
      if (!std::isfinite(megabytes) || megabytes < 0) throw Error("expected a size in megabytes");
    });
  }

  void summarize(Report& report, std::span<const TaskResult> results,
                 Clock::time_point start) const {
    const auto add = [&](const std::string& measure, double value, const std::string& unit,
                         std::string_view words) {
      report.say(is_quiet_ ? fmt::format(" {:14.3f} {}\n", value, words)
                           : fmt::format(" {:30} {:15.3f}, {:15} {}\n", "main,", value, unit + ",",
                                         measure));
      report.add_figure(measure, value, unit);
    };
    const auto tasks = static_cast<double>(results.size());
    double gigabytes = 0;
    double seconds = 0;
    for (const auto& result : results) {
      gigabytes += result.bytes / 1e9;
      seconds += result.seconds;
    }
    const double shortest = std::ranges::min(results, {}, &TaskResult::seconds).seconds;
    // From the common start: with more tasks than CPUs, one may end before another begins.
    const auto end = std::ranges::max(results, {}, &TaskResult::end).end;
    const double longest = std::chrono::duration<double>(end - start).count();
    add("runtime-max/thread", longest, "secs", "secs slowest (max) thread-runtime");
    add("runtime-min/thread", shortest, "secs", "secs fastest (min) thread-runtime");
    add("runtime-avg/thread", seconds / tasks, "secs", "secs average thread-runtime");
    add("spread-runtime/thread", 50 * (longest - shortest) / longest, "%",
        "% difference between max/avg runtime");
    add("data/thread", gigabytes / tasks, "GB", "GB data processed, per thread");
    add("data-total", gigabytes, "GB", "GB data processed, total");
    add("runtime/byte/thread", longest * tasks / gigabytes, "nsecs", "nsecs/byte/thread runtime");
    add("thread-speed", gigabytes / tasks / longest, "GB/sec", "GB/sec/thread speed");
    add("total-speed", gigabytes / longest, "GB/sec", "GB/sec total speed");
    for (unsigned task = 0; shows_tasks_ && task < results.size(); ++task) {
      const auto which =
          fmt::format("process{}:thread{}", task / settings_.threads, task % settings_.threads);
      add(which + "-speed", results[task].bytes / 1e9 / results[task].seconds, "GB/sec",
          "GB/sec speed of " + which);
    }
  }

  Settings settings_;
  bool shows_tasks_ = false;
  bool is_quiet_ = false;
};

}  // namespace

std::unique_ptr<Benchmark> make_numa_mem() { return std::make_unique<Numa>(); }

}  // namespace perfhost::bench
