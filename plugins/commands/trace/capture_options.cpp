#include "capture_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "abi.hpp"
#include "engine/events/event_parser.hpp"
#include "frontend/options/drain_options.hpp"
#include "frontend/options/sampling_options.hpp"
#include "frontend/options/target_options.hpp"

namespace perfhost::trace {
namespace {

using Wants = std::function<bool(const CallType&)>;

// In runs, since a filter must fit in a page.
std::string test_for(const std::set<std::int64_t>& numbers, bool negated) {
  std::vector<std::string> tests;
  for (auto each = numbers.begin(); each != numbers.end();) {
    const std::int64_t first = *each;
    std::int64_t last = first;
    for (++each; each != numbers.end() && *each == last + 1; ++each) ++last;
    tests.push_back(first == last ? fmt::format("id{}{}", negated ? "!=" : "==", first)
                    : negated     ? fmt::format("(id<{}||id>{})", first, last)
                                  : fmt::format("(id>={}&&id<={})", first, last));
  }
  return fmt::format("{}", fmt::join(tests, negated ? "&&" : "||"));
}

// Has the kernel choose calls by their numbers. It cannot tell ABIs apart, so a number passes if it
// is wanted in any.
std::string filter_for(const CallTable& table, const Wants& wants, bool takes_unknown) {
  const bool wants_exec = std::ranges::any_of(
      table.all(), [&](const auto& each) { return each.second.is_exec() && wants(each.second); });
  std::set<std::int64_t> wanted = {-1};  // The exit of rt_sigreturn has no number.
  std::set<std::int64_t> unwanted;
  for (const auto& [key, type] : table.all()) {
    // Every exec returns as execve.
    (wants(type) || (wants_exec && type.is_exec()) ? wanted : unwanted).insert(type.number);
  }
  std::erase_if(unwanted, [&](std::int64_t number) { return wanted.contains(number); });
  return test_for(takes_unknown ? unwanted : wanted, takes_unknown);
}

// The wanted calls that take a path, the commonest first.
std::vector<std::string> calls_with_paths(const CallTable& table, const Wants& wants) {
  constexpr std::array<std::string_view, 12> commonest = {
      "openat", "newfstatat", "execve",   "statx",  "access", "readlink",
      "open",   "unlink",     "unlinkat", "rename", "mkdir",  "chdir"};
  std::vector<std::string> names;
  for (const auto& [key, type] : table.all()) {
    // The kernel has no such tracepoints for the other ABI.
    if (type.abi == Abi::native && wants(type) && type.takes(Kind::path))
      names.push_back(type.name);
  }
  std::ranges::stable_sort(
      names, {}, [&](const std::string& name) { return std::ranges::find(commonest, name); });
  return names;
}

// From Linux 6.19, the tracepoint of a call carries a copy of its paths. Before, a kprobe can.
std::vector<std::string> events_with_paths(const kernel::Tracefs& tracefs,
                                           const std::vector<std::string>& calls) {
  std::vector<std::string> events;
  if (!tracefs.find("probe", "vfs_getname*").empty()) events.emplace_back("probe:vfs_getname*");
  for (const auto& call : calls) {
    const auto name = "sys_enter_" + (call == "umount2" ? "umount" : call);
    if (tracefs.format_of({"syscalls", name}).find("__data_loc") != std::string::npos) {
      events.push_back("syscalls:" + name);
    }
  }
  return events;
}

// How many more events can be opened. Each takes a file for every thread on every CPU.
std::size_t room_for_events(const kernel::Machine& machine, const capture::RecordRequest& request) {
  constexpr std::uint64_t most_files = 1 << 16;  // More take the kernel many seconds.
  const auto target = capture::resolve_target(machine, request.target, std::nullopt);
  const std::size_t sites = std::max<std::size_t>(1, target.threads.size() * target.cpus.size());
  // Some are left for other files, and for threads that start meanwhile.
  const std::uint64_t limit = kernel::open_file_limit();
  const std::uint64_t spare = std::min(limit, std::max<std::uint64_t>(limit / 4, 32));
  const std::size_t events = std::min(most_files, limit - spare) / sites;
  const std::size_t taken = request.sampling.events.size() + 1;  // One tracks processes.
  return events - std::min(events, taken);
}

void add_software_events(events::EventCatalog& catalog, Selection::Faults faults,
                         const std::string& cgroup, capture::SamplingRequest& sampling) {
  const auto add = [&](const std::string& name, std::uint64_t period) -> auto& {
    const auto text = fmt::format("{0}/period={1},name={0}/", name, period);
    auto& event = sampling.events.emplace_back(events::parse_events(catalog, text).at(0));
    event.cgroup = cgroup;
    return event;
  };
  if (faults.major) add("major-faults", 1);
  if (faults.minor) add("minor-faults", 1);
  if (faults.any()) sampling.content.fields |= PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU;
  // No switch tells of a thread that has its CPU as the trace starts or ends.
  constexpr std::uint64_t tick_in_nanoseconds = 4'000'000;
  if (sampling.content.switches) add("cpu-clock", tick_in_nanoseconds).sampling.call_graph = "no";
}

}  // namespace

void CaptureOptions::declare(Options& options, Selection& selection) {
  auto& sampling = request.sampling;
  frontend::declare_target(options, request.target, "Trace");
  frontend::declare_user(options, request.target);
  frontend::declare_map_timeout(options, sampling.synthesis);
  options.flag("inherit", sampling.inherit, "Follow new threads and children (default)");
  options.on_value(
      "call-graph", "MODE", "Take call stacks: auto[,BYTES], fp or dwarf[,BYTES]",
      [&](std::string_view text) { sampling.call_graph = capture::CallGraph::parse(text); });
  options.flag("paths", with_paths, "Have the kernel copy paths (default)");
  options.on_value(
      "mmap-pages,m", "PAGES", "Each CPU's buffer, in pages or as a size such as 8M",
      [&](std::string_view text) { sampling.buffer_pages = capture::parse_buffer_pages(text); });
  options.on_value("filter", "FILTER",
                   "A condition for the tracepoints of the last -e, such as 'count > 4096'",
                   [&](std::string_view filter) { selection.add_filter(filter); });
  options.custom("pf,F", PERFHOST_VALUE_OPTIONAL, "KIND",
                 "Trace page faults: maj (default), min or all. Calls then need --syscalls",
                 [&](const Options::Use& use) { selection.add_faults(use.value.value_or("maj")); });
  options.flag("sched", sampling.content.switches,
               "Give each thread's time on a CPU, in a summary");
  options.on_value("cgroup,G", "NAME", "Trace all that runs in this cgroup",
                   [this](std::string_view name) {
                     if (name.empty()) throw UsageError("expected a name");
                     cgroup = name;
                     request.target.system_wide = true;
                   });
  options.on_value("delay,D", "MS", "Start so long after the command does",
                   [&](std::string_view text) {
                     request.delay = std::chrono::milliseconds(parse_number<unsigned>(text));
                     sampling.starts_paused = sampling.may_pause = request.delay.count() != 0;
                   });
}

bool CaptureOptions::is_for_whole_cpus(const Invocation& invocation) const {
  const auto& target = request.target;
  return !target.names_tasks() &&
         (invocation.arguments.empty() || target.system_wide || !target.cpus.empty());
}

std::size_t CaptureOptions::choose_events(const Host& host, const Selection& selection,
                                          const CallTable& table,
                                          const std::function<bool(const CallType&)>& wants) {
  const auto machine = kernel::Machine::from_environment();
  events::EventCatalog catalog(host, machine);
  const auto& tracefs = catalog.tracefs();
  if (!tracefs.problem().empty() && (selection.has_calls() || !selection.events().empty()))
    throw Error(tracefs.problem());
  if (!cgroup.empty() && request.target.names_tasks())
    throw UsageError("-G cannot be combined with -p, -t or -u");
  const auto add = [&](const std::string& name, const std::string& filter, bool has_stacks) {
    for (auto& event : events::parse_events(catalog, name)) {
      if (event.attributes.type != PERF_TYPE_TRACEPOINT)
        throw UsageError(name + " is no tracepoint");
      event.filter = filter;
      event.cgroup = cgroup;
      if (!has_stacks) event.sampling.call_graph = "no";
      request.sampling.events.push_back(std::move(event));
    }
  };
  for (const auto& [name, filter] : selection.events()) add(name, filter, true);
  const std::size_t named = request.sampling.events.size();
  add_software_events(catalog, selection.faults(), cgroup, request.sampling);
  if (!selection.has_calls()) return named;
  if (tracefs.find("raw_syscalls", "sys_enter").empty()) {
    throw Error(
        "this kernel has no tracepoints for system calls: it was built without "
        "CONFIG_FTRACE_SYSCALLS");
  }
  // That mode rewrites the samples, and keeps no registers.
  if (request.sampling.call_graph.mode != capture::CallGraph::Mode::automatic)
    request.sampling.content.user_registers = abi_registers;
  const auto filter = filter_for(table, wants, selection.has_unknown());
  add("raw_syscalls:sys_enter", filter, true);
  add("raw_syscalls:sys_exit", filter, false);
  const auto calls = calls_with_paths(table, wants);
  if (!with_paths || calls.empty()) return named;
  auto copiers = events_with_paths(tracefs, calls);
  if (copiers.empty() && isatty(STDERR_FILENO) != 0) {
    host.warn(
        "paths are shown as addresses: copies take Linux 6.19, a probe named vfs_getname, or "
        "BPF, but " +
        why_no_bpf);
  }
  if (const std::size_t room = room_for_events(machine, request); room < copiers.size()) {
    host.warn(
        fmt::format("with so many threads and CPUs, only the {} commonest of {} calls show their "
                    "paths: trace fewer, or raise 'ulimit -Hn'",
                    room, copiers.size()));
    copiers.resize(room);
  }
  for (const auto& name : copiers) add(name, "", false);
  return named;
}

}  // namespace perfhost::trace
