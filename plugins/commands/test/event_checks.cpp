// Checks of parsing, opening and counting events.
#include <linux/hw_breakpoint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <perfhost/options.hpp>
#include <thread>

#include "checks.hpp"
#include "engine/events/event_parser.hpp"
#include "os/workload.hpp"
#include "system/sysfs.hpp"
#include "workloads.hpp"

namespace perfhost::self_test {
namespace {

using kernel::Counter;
using kernel::Reading;

constexpr unsigned few = 100;
constexpr unsigned stray_faults = 10;  // The kernel may move or reclaim a page at any time.

Reading reading_of(const Counter& counter) {
  const auto reading = counter.read();
  if (!reading) throw Error("a counter cannot be read");
  return *reading;
}

// The work is also done before and after, when it must not count.
Reading count(const Counter& counter, const std::function<void()>& work) {
  work();
  counter.enable();
  work();
  counter.disable();
  work();
  return reading_of(counter);
}

// Such as "1/0x2 uk".
std::string summary_of(const perf_event_attr& attributes) {
  return fmt::format("{}/{:#x} {}{}", attributes.type, attributes.config,
                     attributes.exclude_user != 0 ? "" : "u",
                     attributes.exclude_kernel != 0 ? "" : "k");
}

bool is_refused(Trial& trial, std::string_view list) {
  try {
    events::parse_events(trial.catalog(), list);
    return false;
  } catch (const Error&) {
    return true;
  }
}

void expect_times(Trial& trial, const std::string& where, const Reading& reading) {
  trial.expect(reading.enabled != 0, where + ", time passes");
  trial.expect_equal(where + ", the nanoseconds running", reading.running, reading.enabled);
}

}  // namespace

void check_event_parsing(Trial& trial) {
  const auto parsed = [&](std::string_view name) { return trial.event(name).attributes; };
  // A hybrid CPU has the type of a PMU in the upper half of a generic event.
  auto cache = parsed("L1-dcache-load-misses:u");
  cache.config &= PERF_HW_EVENT_MASK;
  trial.expect_equal("L1-dcache-load-misses:u", summary_of(cache), "3/0x10000 u");
  trial.expect_equal("cpu-clock:k", summary_of(parsed("cpu-clock:k")), "1/0x0 k");
  trial.expect_equal("faults", summary_of(parsed("faults")), "1/0x2 uk");
  trial.expect_equal("software/config=5/u", summary_of(parsed("software/config=5/u")), "1/0x5 u");
  trial.expect_equal("the period of cs/period=77/", parsed("cs/period=77/").sample_period, 77);
  trial.expect_equal<std::uint64_t>("the precision of cycles:pp", parsed("cycles:pp").precise_ip,
                                    2);
  const auto watch = parsed("mem:0x1000/4:w");
  trial.expect(watch.type == PERF_TYPE_BREAKPOINT && watch.bp_addr == 0x1000 && watch.bp_len == 4 &&
                   watch.bp_type == HW_BREAKPOINT_W,
               "mem:0x1000/4:w watches writes to four bytes");
  for (const auto* wrong : {"no-such-event", "faults:y", "faults/no-such-term=1/"})
    trial.expect(is_refused(trial, wrong), fmt::format("{} is refused", wrong));
}

void check_groups(Trial& trial) {
  trial.expect(is_refused(trial, "{faults,cs"), "a group that does not end is refused");
  auto events = events::parse_events(trial.catalog(), "{task-clock,faults}:u,cs:k");
  Words parsed;
  for (auto& event : events) {
    parsed.push_back(summary_of(event.attributes) + (event.is_member ? " member" : ""));
    event.attributes.disabled = event.is_member ? 0 : 1;
    event.attributes.read_format = kernel::reading_format;
  }
  trial.expect_equal("{task-clock,faults}:u,cs:k", parsed,
                     {"1/0x1 u", "1/0x2 u member", "1/0x3 k"});
  const auto leader = trial.open(events[0]);
  const auto member = trial.open(events[1], this_thread, &leader);
  const Page page;
  count(leader, [&] { page.fault(few); });
  trial.expect_between("the faults of a member while its leader was on", reading_of(member).value,
                       few, few + stray_faults);
}

void check_counting(Trial& trial) {
  const Page page;
  const auto counter = trial.open(trial.event("page-faults:u"));
  trial.expect_between("page faults", count(counter, [&] { page.fault(few); }).value, few,
                       few + stray_faults);
}

void check_counting_a_command(Trial& trial) {
  const auto text = kernel::text_of(trial.measure({"stat", "-x", ","}, "stack"));
  const auto name = text.find(",,page-faults");
  trial.expect(name != std::string::npos, "stat prints page-faults");
  const auto line = text.rfind('\n', name) + 1;
  // Starting the program takes some hundreds more.
  trial.expect_between("page faults", parse_number<std::uint64_t>(text.substr(line, name - line)),
                       many_faults, many_faults * 3 / 2);
}

void check_tracepoint_counting(Trial& trial) {
  const auto& tracefs = trial.catalog().tracefs();
  if (!tracefs.problem().empty()) throw Skip(tracefs.problem());
  if (tracefs.find("syscalls", "sys_enter_getpgid").empty())
    throw Skip("this kernel has no tracepoints for system calls");
  const auto counter = trial.open(trial.event("syscalls:sys_enter_getpgid"));
  const auto call = [] {
    for (unsigned index = 0; index < few; ++index) syscall(SYS_getpgid, index % 2);
  };
  trial.expect_equal("calls of getpgid", count(counter, call).value, few);
  counter.set_filter("pid == 1");
  trial.expect_equal("more that pass a filter", count(counter, call).value - few, few / 2);
}

void check_event_times(Trial& trial) {
  auto event = trial.event("cpu-clock:u");
  const auto counter = trial.open(event);
  trial.expect_equal("the time before it is enabled", reading_of(counter).enabled, 0);
  const auto reading =
      count(counter, [] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); });
  expect_times(trial, "in a thread that sleeps", reading);
  trial.expect_equal("the time once it is disabled", reading_of(counter).enabled, reading.enabled);

  kernel::Workload child(Trial::workload("rows"), kernel::Workload::Output::inherited, {});
  event.attributes.enable_on_exec = 1;
  const auto in_child = trial.open(event, {.tid = child.pid()});
  child.start();
  trial.expect(child.wait_for_exit(std::chrono::minutes(1)) == 0, "the workload succeeds");
  expect_times(trial, "from a program's start", reading_of(in_child));
}

void check_data_breakpoints(Trial& trial) {
  const Page page;
  auto* words = reinterpret_cast<volatile std::uint64_t*>(page.data());
  const auto hits = [&](std::string_view access) {
    const auto name = fmt::format("mem:{:#x}/8:{}:u", page.address(), access);
    return count(trial.open(trial.event(name)),
                 [&] {
                   for (unsigned index = 0; index < few; ++index) words[0] = index;
                   for (unsigned index = 0; index < few / 2; ++index) words[64] = words[0];
                 })
        .value;
  };
  trial.expect_equal("writes", hits("w"), few);
  trial.expect_equal("reads and writes", hits("rw"), few + few / 2);
}

void check_code_breakpoints(Trial& trial) {
  const auto name = fmt::format("mem:{:#x}:x:u", reinterpret_cast<std::uintptr_t>(self_test_load));
  const auto call = [] {
    for (unsigned index = 0; index < few; ++index) self_test_load(nullptr, 0);
  };
  trial.expect_equal("calls", count(trial.open(trial.event(name)), call).value, few);
}

}  // namespace perfhost::self_test
