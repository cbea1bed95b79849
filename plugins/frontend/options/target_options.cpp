#include "frontend/options/target_options.hpp"

#include <fmt/format.h>
#include <pwd.h>

#include <algorithm>

#include "engine/capture/open/process_search.hpp"
#include "support/units.hpp"

namespace perfhost::frontend {

void add_ids(std::vector<int>& ids, std::string_view list) {
  const auto items = split_list(list);
  if (items.empty()) throw Error("expected an id");
  for (const auto& item : items) {
    ids.push_back(parse_number<int>(item));
    if (ids.back() <= 0) throw Error("expected a positive id, not '" + item + "'");
  }
}

void add_processes(capture::TargetRequest& target, std::string_view list) {
  const auto items = split_list(list);
  if (items.empty()) throw Error("expected an id or a name");
  for (const auto& item : items) {
    if (item.find_first_not_of("+-0123456789") == std::string::npos) {
      add_ids(target.pids, item);
      continue;
    }
    for (const int pid : capture::find_processes_named(kernel::Machine::from_environment(), item)) {
      if (std::ranges::count(target.pids, pid) == 0)
        target.pids.push_back(target.found_by_name.emplace_back(pid));
    }
  }
}

void declare_target(Options& options, capture::TargetRequest& target, const std::string& verb) {
  options.on_value("pid,p", "PID|NAME[,...]", verb + " these running processes",
                   [&target](std::string_view list) { add_processes(target, list); });
  options.on_value("tid,t", "TID[,...]", verb + " these running threads",
                   [&target](std::string_view list) { add_ids(target.tids, list); });
  options.flag("all-cpus,a", target.system_wide,
               verb + " the whole system (default without a command)");
  options.on_value(
      "cpu,C", "LIST", verb + " all that runs on these CPUs, such as 0-3,8",
      [&target](std::string_view list) { target.cpus = kernel::parse_cpu_list(list); });
}

void declare_descendants(Options& options, capture::TargetRequest& target) {
  options.flag("descendants", target.with_descendants,
               std::string("With -p, add the children that run already, at any depth") +
                   (target.with_descendants ? " (default)" : ""));
}

void declare_duration(Options& options, std::chrono::milliseconds& duration) {
  options.on_value("duration", "TIME", "Stop after this long, such as 10s or 500ms",
                   [&duration](std::string_view text) {
                     // The clock counts to twice this.
                     const std::chrono::nanoseconds asked(std::min<std::uint64_t>(
                         parse_duration(text, nanoseconds_a_second), INT64_MAX / 2));
                     duration = std::chrono::ceil<std::chrono::milliseconds>(asked);
                   });
}

void declare_user(Options& options, capture::TargetRequest& target) {
  options.on_value(
      "uid,u", "USER", "Sample all the running processes of this user", [&](std::string_view text) {
        const auto* entry = getpwnam(std::string(text).c_str());
        if (entry == nullptr && text.find_first_not_of("0123456789") != std::string_view::npos) {
          throw Error(fmt::format("there is no user '{}'", text));
        }
        target.user = entry != nullptr ? entry->pw_uid : parse_number<std::uint32_t>(text);
      });
}

}  // namespace perfhost::frontend
