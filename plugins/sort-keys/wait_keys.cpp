// Keys on what a thread was waiting for, in a recording made with --off-cpu.
#include <fmt/format.h>

#include <map>
#include <perfhost/sort_key.hpp>

#include "support/label_names.hpp"

namespace {

std::string_view state(const perfhost::Sample& sample) {
  return perfhost::label_names::states.at(sample.wait.state);
}

std::string_view reason(const perfhost::Sample& sample) {
  if (sample.wait.state != PERFHOST_STATE_BLOCKED) return state(sample);
  return perfhost::label_names::reasons.at(sample.wait.reason);
}

// As "writer: flush_log", or with all the callers of that function.
template <bool HasCallers>
class WakerKey {
 public:
  explicit WakerKey(const perfhost::Profile& profile) : profile_(profile) {}

  std::uint64_t value(const perfhost::Sample& sample) {
    const auto& wait = sample.wait;
    if (wait.state != PERFHOST_STATE_BLOCKED) return texts_.value("-");
    const auto [entry, is_new] = values_.try_emplace({wait.waker_thread, wait.waker_stack});
    if (is_new) entry->second = texts_.value(text_of(wait));
    return entry->second;
  }

  perfhost::KeyText describe(std::uint64_t value) const { return {texts_.text(value), {}}; }

 private:
  std::string text_of(const perfhost_wait& wait) const {
    if (wait.waker_stack == PERFHOST_NO_STACK) return "[unknown]";
    std::string functions;
    for (std::uint32_t stack = wait.waker_stack; stack != PERFHOST_NO_STACK;) {
      const auto [location, caller] = profile_.frame(stack);
      const auto symbol = profile_.symbol(profile_.location(location).symbol);
      functions.insert(0, symbol.unknown ? fmt::format("[{}]", profile_.file(symbol.file).name)
                                         : std::string(symbol.name));
      if (!HasCallers) break;
      stack = caller;
      if (stack != PERFHOST_NO_STACK) functions.insert(0, ";");
    }
    const bool is_thread = wait.waker_thread != PERFHOST_NO_THREAD;
    return fmt::format(
        "{}: {}", is_thread ? profile_.thread(wait.waker_thread).name : "[interrupt]", functions);
  }

  perfhost::Profile profile_;
  perfhost::StringValues texts_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> values_;
};

}  // namespace

PERFHOST_PLUGIN(
    concurrent(perfhost::sort_key<state>("state", "State",
                                         "Running, runnable or blocked, with --off-cpu")),
    concurrent(perfhost::sort_key<reason>("reason", "Reason", "What a blocked thread waited for")),
    perfhost::sort_key<WakerKey<false>>("waker", "Waker",
                                        "The thread and function that ended a wait"),
    perfhost::sort_key<WakerKey<true>>("waker_stack", "Waker's stack",
                                       "The thread that ended a wait, and its stack"))
