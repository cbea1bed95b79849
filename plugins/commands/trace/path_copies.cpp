#include "path_copies.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <ranges>

#include "engine/base/executor.hpp"

namespace perfhost::trace {
namespace {

path_copier_settings settings_for(const CallTable& table,
                                  const std::function<bool(const CallType&)>& wants,
                                  bool takes_all) {
  struct stat pid_namespace{};
  if (stat("/proc/self/ns/pid", &pid_namespace) != 0) throw Error("cannot find the PID namespace");
  path_copier_settings settings{static_cast<std::uint32_t>(pid_namespace.st_ino), takes_all};
  for (const auto& [key, type] : table.all()) {
    if (type.number < 0 || type.number >= PATH_COPIER_CALLS || !wants(type)) continue;
    for (std::size_t index = 0; index < type.parameters.size(); ++index) {
      if (type.parameters[index].kind == Kind::path)
        settings.paths[type.abi == Abi::compat][type.number] |= 1U << index;
    }
  }
  return settings;
}

}  // namespace

PathCopies::PathCopies(const Host& host, const CallTable& table,
                       const std::function<bool(const CallType&)>& wants, bool takes_all)
    : table_(host.load<path_copier>(PATH_COPIER_1, "bpf").table), state_(nullptr, table_.stop) {
  const auto keep = [](void* self, const path_copy* copy, const char* path) {
    static_cast<PathCopies*>(self)->copies_.emplace(Key(copy->tid, copy->time),
                                                    Copy{copy->address, {path, copy->length}});
  };
  const auto settings = settings_for(table, wants, takes_all);
  void* state = nullptr;
  check(table_.start(&settings, keep, this, &state));
  state_.reset(state);
  drainer_ = start_thread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      const std::scoped_lock lock(mutex_);
      drain();
    }
  });
}

// Nobody comes for those of tasks that are not traced, so the older half goes when there are many.
void PathCopies::drain() {
  constexpr std::size_t most_copies = 1 << 20;
  table_.drain(state_.get());
  if (copies_.size() < most_copies) return;
  const auto [first, last] = std::ranges::minmax(copies_ | std::views::keys | std::views::values);
  const std::uint64_t middle = first + (last - first) / 2;
  std::erase_if(copies_, [&](const auto& each) { return each.first.second <= middle; });
}

// The program and the sample read the clock in either order, but both before the call returns.
std::optional<PathCopies::Key> PathCopies::find(const Call& call) const {
  const auto [tid, start] = Key(call.start.tid, call.start.time);
  const auto later = copies_.upper_bound({tid, start + call.duration.value_or(0)});
  std::optional<Key> found;
  if (later != copies_.begin() && std::prev(later)->first.first == tid)
    found = std::prev(later)->first;
  if (call.duration || later == copies_.end() || later->first.first != tid) return found;
  return found && start - found->second < later->first.second - start ? found : later->first;
}

void PathCopies::add_paths(Call& call) {
  if (!call.has_entry || !call.type->takes(Kind::path)) return;
  const std::scoped_lock lock(mutex_);
  drain();
  const auto key = find(call);
  if (!key) return;
  // If the call's own copy was dropped, this may be that of an earlier call that was lost.
  constexpr std::uint64_t usual_gap = 100'000;
  if (key->second + usual_gap < call.start.time && table_.count_dropped(state_.get()) != 0) return;
  const auto [first, end] = copies_.equal_range(*key);
  for (const auto& [same_key, copy] : std::ranges::subrange(first, end)) {
    for (std::size_t index = 0; index < call.type->parameters.size(); ++index) {
      auto& argument = call.arguments[index];
      if (call.type->parameters[index].kind != Kind::path || argument.value != copy.address)
        continue;
      argument.text = copy.path;
      argument.is_cut = copy.path.size() >= PATH_COPIER_MOST_BYTES;
    }
  }
  copies_.erase(copies_.lower_bound({key->first, 0}), end);
}

std::uint64_t PathCopies::count_dropped() {
  const std::scoped_lock lock(mutex_);
  return table_.count_dropped(state_.get());
}

}  // namespace perfhost::trace
