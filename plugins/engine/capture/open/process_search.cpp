#include "engine/capture/open/process_search.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>
#include <perfhost/plugin.hpp>
#include <system_error>
#include <thread>

#include "perf/counter.hpp"
#include "support/printable.hpp"
#include "support/text_scanner.hpp"
#include "system/processes.hpp"
#include "system/sysfs.hpp"

namespace perfhost::capture {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longest_thread_name = 15;

std::string file_of_task(const kernel::Machine& machine, int tid, std::string_view name) {
  return fmt::format("{0}/{1}/task/{1}/{2}", machine.proc_root, tid, name);
}

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_named(const kernel::Machine& machine, int pid, std::string_view own_name,
              std::string_view name) {
  if (own_name == name) return true;
  std::error_code hidden;
  const auto program = std::filesystem::read_symlink(kernel::link_to_program(machine, pid), hidden);
  if (last_part(program.native()) == name) return true;
  // The kernel cuts a long name short. A script's is whole among its interpreter's arguments.
  if (own_name != name.substr(0, longest_thread_name)) return false;
  const auto arguments = kernel::text_of(file_of_task(machine, pid, "cmdline"));
  for (TextScanner words(arguments); !words.done();) {
    if (last_part(words.until('\0')) == name) return true;
  }
  return false;
}

std::set<int> own_lineage(const kernel::Machine& machine) {
  std::set<int> pids;
  for (int pid = getpid(); pid > 0 && pids.insert(pid).second;) {
    const auto status = kernel::task_status(machine, pid);
    pid = status ? status->parent : 0;
  }
  return pids;
}

// In nanoseconds. Nothing if it sleeps in a way that no fork does, or if the kernel does not say.
std::optional<std::uint64_t> time_run_if_busy(const kernel::Machine& machine, int tid) {
  const auto status = kernel::text_of(file_of_task(machine, tid, "status"));
  const auto times = kernel::text_of(file_of_task(machine, tid, "schedstat"));
  if (times.empty() || find_field(status, "State").find_first_of("RD") != 0) return std::nullopt;
  return TextScanner(times).number();
}

// Returns those that are still busy.
std::vector<int> let_run(const kernel::Machine& machine, std::span<const int> tids) {
  constexpr std::uint64_t enough_nanoseconds = 500'000;
  const auto deadline = std::chrono::steady_clock::now() + 100ms;
  std::map<int, std::uint64_t> awaited;
  for (const int tid : tids) {
    if (const auto time = time_run_if_busy(machine, tid)) awaited[tid] = *time + enough_nanoseconds;
  }
  std::vector<int> busy;
  while (!awaited.empty() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
    std::erase_if(awaited, [&](const auto& each) {
      const auto time = time_run_if_busy(machine, each.first);
      if (time >= each.second) busy.push_back(each.first);
      return !time || time >= each.second;
    });
  }
  for (const auto& [tid, goal] : awaited) busy.push_back(tid);
  return busy;
}

}  // namespace

std::vector<int> find_processes_named(const kernel::Machine& machine, std::string_view name) {
  const auto lineage = own_lineage(machine);
  std::vector<int> pids;
  std::string hint;
  for (const int pid : kernel::list_processes(machine)) {
    const auto status = kernel::task_status(machine, pid);
    if (!status || !is_named(machine, pid, status->name, name) ||
        !kernel::start_of_process(machine, pid))
      continue;
    if (lineage.contains(pid)) {
      hint = ", other than perfhost and what started it";
    } else {
      pids.push_back(pid);
    }
  }
  if (pids.empty()) throw Error(fmt::format("no process is named '{}'{}", printable(name), hint));
  auto permitted = pids;
  std::erase_if(permitted, std::not_fn(may_observe));
  return permitted.empty() ? pids : permitted;
}

std::vector<int> find_descendants(const kernel::Machine& machine, const std::set<int>& ancestors) {
  std::multimap<int, int> children;
  for (const int pid : kernel::list_processes(machine)) {
    const auto status = kernel::task_status(machine, pid);
    if (status && pid != getpid() && !ancestors.contains(pid))
      children.emplace(status->parent, pid);
  }
  std::vector<int> found;
  for (std::vector<int> parents(ancestors.begin(), ancestors.end()); !parents.empty();) {
    const auto [first, end] = children.equal_range(parents.back());
    parents.pop_back();
    for (auto child = first; child != end; ++child)
      parents.push_back(found.emplace_back(child->second));
  }
  return found;
}

bool may_observe(int pid) {
  perf_event_attr nothing{
      .type = PERF_TYPE_SOFTWARE, .size = sizeof(nothing), .config = PERF_COUNT_SW_DUMMY};
  nothing.disabled = nothing.exclude_kernel = nothing.exclude_hv = 1;
  try {
    const kernel::Counter trial(nothing, {.tid = pid});
    return true;
  } catch (const std::system_error& error) {
    return error.code().value() != EACCES;
  }
}

// The one long step of a fork is to copy the mappings, and a reader of those waits for that.
void await_forks(const kernel::Machine& machine, std::span<const int> tids) {
  const auto busy = let_run(machine, tids);
  for (const int tid : busy) kernel::text_of(file_of_task(machine, tid, "maps"));
  let_run(machine, busy);
}

}  // namespace perfhost::capture
