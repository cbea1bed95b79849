#include "engine/capture/sample/process_maps.hpp"

namespace perfhost::capture {

ProcessMaps::ProcessMaps(const kernel::Machine& machine, const unwind::Architecture& architecture,
                         const symbols::HeldFiles* held)
    : origin_{.host_name = machine.host_name(),
              .release = machine.release(),
              .architecture = kernel::Machine::architecture(),
              .kernel_build_id = machine.kernel_build_id(),
              .here = machine,
              .paths = {.held = held}},
      rules_(catalog_, architecture) {}

void ProcessMaps::play(kernel::Record record) {
  // The kernel unwinds its own code.
  if (record.type() != PERF_RECORD_KSYMBOL &&
      (record.type() != PERF_RECORD_MMAP || record.mode() == PERF_RECORD_MISC_USER))
    builder_.play(record, 0);
}

void ProcessMaps::enter(std::int32_t pid, std::int32_t tid, bool runs_user_code) {
  auto& task = history_.task(pid, tid);
  if (runs_user_code && task.process->before_exec) history_.finish_exec(task, 0);
  process_ = task.process.get();
}

std::optional<model::Location> ProcessMaps::locate(std::uint64_t address) const {
  const auto* mapping = process_->find(address);
  if (mapping == nullptr) return std::nullopt;
  return model::Location{address + mapping->bias, mapping->file, PERFHOST_MODE_USER};
}

const unwind::Rule* ProcessMaps::rule_at(std::uint64_t address) {
  const auto location = locate(address);
  return location ? &rules_.at(catalog_.intern(*location)) : nullptr;
}

std::string_view ProcessMaps::function_at(std::uint64_t address) {
  const auto location = locate(address);
  auto* binary = location ? catalog_.files[location->file].binary.get() : nullptr;
  const auto function =
      location && binary != nullptr ? binary->function_at(location->address) : std::nullopt;
  return function ? function->aliases.front().name : std::string_view();
}

}  // namespace perfhost::capture
