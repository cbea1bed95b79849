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
  const std::uint32_t type = record.type();
  if (type == PERF_RECORD_MMAP2 && record.mode() == PERF_RECORD_MISC_USER) {
    const auto mapping = kernel::MappingRecord::parse(record);
    tasks_.task(mapping.pid, mapping.tid).space->map(mapping.start, files_.user_mapping(mapping));
  } else if (type == PERF_RECORD_COMM) {
    const auto& task = tasks_.rename(kernel::NameRecord::parse(record));
    if ((record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0) task.space->begin_exec();
  } else if (type == PERF_RECORD_FORK) {
    tasks_.fork(kernel::TaskRecord::parse(record), true);
  } else if (type == PERF_RECORD_EXIT) {
    tasks_.exit(kernel::TaskRecord::parse(record));
  }
}

void ProcessMaps::enter(std::int32_t pid, std::int32_t tid, bool runs_user_code) {
  auto& space = *tasks_.task(pid, tid).space;
  if (runs_user_code && space.is_in_exec()) space.finish_exec();
  space_ = &space;
}

std::optional<model::Location> ProcessMaps::locate(std::uint64_t address) const {
  const auto* mapping = space_->find(address);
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
