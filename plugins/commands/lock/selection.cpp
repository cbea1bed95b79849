#include "selection.hpp"

#include <algorithm>
#include <charconv>

namespace perfhost::lock {
namespace {

// The text is an address in hexadecimal, or a name with or without its namespace and its offset.
bool stands_for(std::string_view text, const Wait& wait) {
  const auto digits = text.substr(text.starts_with("0x") ? 2 : 0);
  std::uint64_t address = 0;
  const auto* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, address, 16).ptr == end && address == wait.address)
    return true;
  const auto is_named = [&](const std::string& name) {
    return name == text || name.ends_with("::" + std::string(text));
  };
  return is_named(wait.lock->variable) || is_named(wait.lock->name());
}

bool is_same_cgroup(std::string_view typed, std::string_view path) {
  return typed == path || (path.starts_with('/') && typed == path.substr(1));
}

bool allows(const auto& list, const auto& matches) {
  return list.empty() || std::ranges::any_of(list, matches);
}

auto appender(std::vector<std::string>& words) {
  return [&words](std::string_view list) {
    std::ranges::move(split_list(list), std::back_inserter(words));
  };
}

}  // namespace

void Sides::declare(Options& options) {
  options.flag("all-user", only_user, "The locks of programs alone");
  options.flag("all-kernel", only_kernel, "The kernel's locks alone");
}

void Sides::check() const {
  if (only_user && only_kernel) throw UsageError("--all-user cannot go with --all-kernel or -b");
}

void Selection::declare(Options& options) {
  options.on_value("type-filter,Y", "TYPE[,...]",
                   "Only these, such as spinlock, rwsem:W or user-mutex.\n"
                   "condvar and futex are the waits for what is no lock",
                   [this](std::string_view list) {
                     std::ranges::copy(parse_types(list), std::back_inserter(types));
                   });
  options.on_value("lock-filter,L", "LOCK[,...]", "Only these locks, by name or address",
                   appender(locks));
  options.on_value("callstack-filter,S", "NAME[,...]",
                   "Only waits under a function whose name holds one of these",
                   appender(functions));
  options.on_value("cgroup-filter,G", "CGROUP[,...]", "Only waits in these cgroups",
                   appender(cgroups));
  options.on_value("cpu,C", "LIST", "Only waits that begin on these CPUs, such as 0-3,8",
                   [this](std::string_view list) { cpus = parse_ranges(list); });
}

std::vector<const Wait*> Selection::apply(const Profile& profile, const Contention& contention,
                                          CallSites& sites) const {
  std::vector<const Wait*> chosen;
  for (const auto& wait : contention.waits) {
    const auto is_in_stack = [&](const std::string& part) {
      return std::ranges::any_of(sites.of(wait).functions, [&](const std::string& function) {
        return function.find(part) != std::string::npos;
      });
    };
    const auto is_its_cgroup = [&](const std::string& typed) {
      return is_same_cgroup(typed, profile.cgroup(wait.cgroup));
    };
    const auto has_its_cpu = [&](Range range) {
      return range.contains(static_cast<std::uint64_t>(wait.cpu));
    };
    if (recorder && profile.thread(wait.thread).pid == *recorder) continue;
    if (is_kernels(wait.type) ? sides.only_user : sides.only_kernel) continue;
    if (types.empty() ? !is_lock(wait.type) : std::ranges::count(types, wait.type) == 0) continue;
    if (allows(locks, [&](const std::string& text) { return stands_for(text, wait); }) &&
        allows(functions, is_in_stack) && allows(cgroups, is_its_cgroup) &&
        allows(cpus, has_its_cpu))
      chosen.push_back(&wait);
  }
  return chosen;
}

}  // namespace perfhost::lock
