// Checks of the PMU: that it counts and samples code of known length rightly.
#include <sched.h>

#include <algorithm>
#include <perfhost/analysis.hpp>

#include "checks.hpp"
#include "engine/events/event_parser.hpp"
#include "engine/perfdata/reader.hpp"
#include "engine/unwind/architecture.hpp"
#include "recorded.hpp"
#include "workloads.hpp"

namespace perfhost::self_test {
namespace {

// Keeps this thread on one CPU that a PMU serves.
class Pin {
 public:
  explicit Pin(const events::EventRequest& event) {
    sched_getaffinity(0, sizeof(before_), &before_);
    for (const int cpu : event.cpus.empty() ? std::vector{sched_getcpu()} : event.cpus) {
      if (!CPU_ISSET(cpu, &before_)) continue;
      cpu_set_t one{};
      CPU_SET(cpu, &one);
      holds_ = sched_setaffinity(0, sizeof(one), &one) == 0;
      break;
    }
  }
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  ~Pin() { sched_setaffinity(0, sizeof(before_), &before_); }

  bool holds() const { return holds_; }

 private:
  cpu_set_t before_{};
  bool holds_ = false;
};

// Counts a loop with so many counters at once, on each kind of core that we may run on.
void count_loop(Trial& trial, std::size_t copies, std::uint64_t turns,
                const std::function<void(const std::string&, const kernel::Reading&)>& judge) {
  bool has_counted = false;
  for (auto event : events::parse_events(trial.catalog(), "instructions:u")) {
    const Pin pin(event);
    if (!pin.holds()) continue;
    event.attributes.disabled = 1;
    event.attributes.read_format = kernel::reading_format;
    std::vector<kernel::Counter> counters;
    while (counters.size() < copies) counters.push_back(trial.open(event));
    if (instructions_a_turn == 0) throw Skip("the length of the loop is not known for this CPU");
    for (const auto& counter : counters) counter.enable();
    self_test_long_loop(turns);
    for (const auto& counter : counters) counter.disable();
    for (const auto& counter : counters)
      judge(event.name, counter.read().value_or(kernel::Reading()));
    has_counted = true;
  }
  if (!has_counted) throw Skip("this process may run on no CPU that has a PMU");
}

// Records the workload "loops" on each kind of core. AMD's IBS needs a multiple of 16 as its
// period.
std::string record_loops(Trial& trial, const std::string& event, const Words& options) {
  require_symbols();
  auto sampling = trial.event(event);
  sampling.attributes.sample_period = 1'000'000;
  trial.open(sampling);
  auto path = trial.path_of("loops");
  Words command = {"record", "-N", "-e", event, "-c", "400016", "-o", path};
  command.insert(command.end(), options.begin(), options.end());
  command.emplace_back("--");
  for (auto& word : Trial::workload("loops")) command.push_back(std::move(word));
  trial.run(command);
  return path;
}

// Each sample of the loops, as its functions of the workload, innermost first.
std::map<Words, std::uint64_t> samples_in_loops(const Trial& trial, const std::string& path) {
  Recording recording(trial.host(), path, {.merges_cores = true});
  std::map<Words, std::uint64_t> counts;
  for_each_sample(recording, [&](const Sample& sample) {
    const auto profile = recording.profile();
    const std::string name(profile.symbol(profile.location(sample.location).symbol).name);
    if (!name.starts_with("self_test_") || !name.ends_with("_loop")) return;
    ++counts[sample.stack != PERFHOST_NO_STACK ? workload_frames(profile, sample.stack)
                                               : Words{name}];
  });
  return counts;
}

void expect_three_to_one(const Trial& trial, const std::string& path) {
  auto counts = samples_in_loops(trial, path);
  const std::uint64_t heavy = counts[{"self_test_long_loop"}];
  const std::uint64_t all = heavy + counts[{"self_test_short_loop"}];
  trial.expect_between("samples in the loops", all, 100, UINT32_MAX);
  trial.expect_between("percent of them in the loop that does 75%", 100 * heavy / all, 65, 85);
}

}  // namespace

void check_hardware_counting(Trial& trial) {
  constexpr std::uint64_t turns = 5'000'000;
  constexpr std::uint64_t exact = turns * instructions_a_turn;
  count_loop(trial, 1, turns, [&](const std::string& name, const kernel::Reading& reading) {
    if (reading.running != reading.enabled) throw Skip("the event did not keep a counter");
    // The calls around the loop add some, and some CPUs add one for each interrupt.
    trial.expect_between(name, reading.value, exact, exact + 5000);
  });
}

void check_multiplexing(Trial& trial) {
  constexpr std::uint64_t turns = 500'000'000;
  constexpr std::uint64_t exact = turns * instructions_a_turn;
  count_loop(trial, 24, turns, [&](const std::string& name, const kernel::Reading& reading) {
    trial.expect(reading.running != 0, name + " got a turn");
    const double scale =
        static_cast<double>(reading.enabled) / static_cast<double>(reading.running);
    // The speed of a CPU changes, so a part of the time is only near that part of the work.
    trial.expect_between(name + ", scaled",
                         static_cast<std::uint64_t>(scale * static_cast<double>(reading.value)),
                         exact * 3 / 4, exact * 5 / 4);
  });
}

void check_hardware_sampling(Trial& trial) {
  expect_three_to_one(trial, record_loops(trial, "cycles:u", {}));
}

void check_precision(Trial& trial) {
  // AMD's precise sampling cannot leave out the kernel.
  const bool is_ibs = !trial.catalog().find_pmus("ibs_op").empty();
  const auto path = record_loops(trial, is_ibs ? "cycles:pp" : "cycles:upp", {});
  perfdata::Reader reader(perfdata::Input::open(path, false));
  bool has_exact = false;
  for (auto records = reader.next(); !records.empty(); records = reader.next()) {
    for (const auto& each : records) {
      const kernel::Record record(each.bytes, kernel::ByteOrder::native);
      has_exact |=
          record.type() == PERF_RECORD_SAMPLE && (record.misc() & PERF_RECORD_MISC_EXACT_IP) != 0;
    }
  }
  if (!has_exact) throw Skip("the PMU takes the modifier p, but calls none of its samples exact");
  expect_three_to_one(trial, path);
}

// The loops are brief, so an address that does not go with its stack gets the other's caller.
void check_hardware_stacks(Trial& trial) {
  const bool unwinds = unwind::find_architecture(kernel::Machine::architecture()) != nullptr;
  Words stacks;
  for (const auto& [stack, count] : samples_in_loops(
           trial, record_loops(trial, "cycles:u", {"--call-graph", unwinds ? "auto" : "fp"}))) {
    stacks.push_back(fmt::to_string(fmt::join(stack, " ")));
  }
  trial.expect_equal("the stacks", stacks,
                     {"self_test_long_loop self_test_heavy self_test_alternate ...",
                      "self_test_short_loop self_test_light self_test_alternate ..."});
}

}  // namespace perfhost::self_test
