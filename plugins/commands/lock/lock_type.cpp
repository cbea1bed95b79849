#include "lock_type.hpp"

#include <algorithm>
#include <array>
#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>

namespace perfhost::lock {
namespace {

namespace flag {
constexpr unsigned spin = 1, read = 2, write = 4, real_time = 8, percpu = 16, mutex = 32;
}

struct TypeFacts {
  std::string_view name;
  std::string_view family;
  std::optional<unsigned> flags = {};
};

// In the order of LockType. The kernel's have the names that perf gives them.
constexpr auto type_facts = std::to_array<TypeFacts>({
    {"semaphore", "semaphore", 0},
    {"spinlock", "spinlock", flag::spin},
    {"rwlock:R", "rwlock", flag::spin | flag::read},
    {"rwlock:W", "rwlock", flag::spin | flag::write},
    {"rwsem:R", "rwsem", flag::read},
    {"rwsem:W", "rwsem", flag::write},
    {"rt-mutex", "rt-mutex", flag::real_time},
    {"rwlock-rt:R", "rwlock-rt", flag::real_time | flag::read},
    {"rwlock-rt:W", "rwlock-rt", flag::real_time | flag::write},
    {"pcpu-sem:R", "percpu-rwsem", flag::percpu | flag::read},
    {"pcpu-sem:W", "percpu-rwsem", flag::percpu | flag::write},
    {"mutex", "mutex", flag::mutex},
    {"unknown", "unknown"},
    {"user-mutex", "user-mutex"},
    {"user-rwlock:R", "user-rwlock"},
    {"user-rwlock:W", "user-rwlock"},
    {"condvar", "condvar"},
    {"futex", "futex"},
});
static_assert(type_facts.size() == static_cast<std::size_t>(LockType::other_futex) + 1);

LockType type_of(const TypeFacts& facts) {
  return static_cast<LockType>(&facts - type_facts.data());
}

}  // namespace

std::string_view name_of(LockType type) { return type_facts[static_cast<std::size_t>(type)].name; }

std::string_view family_of(LockType type) {
  return type_facts[static_cast<std::size_t>(type)].family;
}

std::optional<LockType> type_named(std::string_view name) {
  const auto* found = std::ranges::find(type_facts, name, &TypeFacts::name);
  return found != type_facts.end() ? std::optional(type_of(*found)) : std::nullopt;
}

LockType kernel_type(std::uint64_t flags) {
  if (flags == (flag::mutex | flag::spin)) return LockType::mutex;
  const auto* found =
      std::ranges::find_if(type_facts, [&](const auto& each) { return each.flags == flags; });
  return found != type_facts.end() ? type_of(*found) : LockType::unknown;
}

std::vector<LockType> parse_types(std::string_view list) {
  std::vector<LockType> types;
  for (const auto& word : split_list(list)) {
    const std::size_t before = types.size();
    std::vector<std::string> names;
    for (const auto& each : type_facts) {
      if (word == each.name || word == each.family) types.push_back(type_of(each));
      names.emplace_back(each.name);
    }
    if (types.size() == before) throw UsageError(unknown_name_message("type of lock", word, names));
  }
  return types;
}

}  // namespace perfhost::lock
