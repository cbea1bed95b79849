#include "engine/capture/interpreters/interpreter_finder.hpp"

#include <thread>

#include "engine/capture/interpreters/list_plan.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {

InterpreterFinder::InterpreterFinder(const Host& host, const kernel::Machine& machine)
    : machine_(machine),
      origin_(own_origin(machine)),
      unwinders_(host, catalog_, origin_, unwind::Unwinders::Use::watching) {}

// A program's own file is mapped a moment before its exec has set these.
std::optional<list_key> InterpreterFinder::key_of(int pid) const {
  using namespace std::chrono_literals;
  for (auto delay = 50us; delay < 30ms; delay *= 2) {
    const auto state = kernel::thread_state(machine_, pid, pid);
    if (state && state->start_code != 0) return list_key{state->start_code, state->start_stack};
    if (!state || kernel::is_another_users(machine_, pid) ||
        !kernel::start_of_process(machine_, pid))
      break;
    std::this_thread::sleep_for(delay);
  }
  return std::nullopt;
}

std::optional<Interpreter> InterpreterFinder::find(const kernel::MappingRecord& mapping) {
  // A file is looked for only once, and in a container only through a process that is still there.
  if (!kernel::start_of_process(machine_, mapping.pid)) return std::nullopt;
  const auto code = files_.user_mapping(mapping);
  for (auto* claim : unwinders_.claims_on(code.file, mapping.pid)) {
    const auto* list = claim->frame_list();
    const auto plan = list != nullptr ? plan_of(*list, 0 - code.bias) : std::nullopt;
    if (const auto key = plan ? key_of(mapping.pid) : std::nullopt)
      return Interpreter{claim->name(), *key, *plan};
  }
  return std::nullopt;
}

}  // namespace perfhost::capture
