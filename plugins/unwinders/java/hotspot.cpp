#include "unwinders/java/hotspot.hpp"

#include <fmt/format.h>

#include <cerrno>

namespace perfhost::java {

Step HotSpot::step(const UnwindFrame& frame) {
  const auto process = process_of(frame);
  const std::scoped_lock lock(process->mutex);
  try {
    if (!process->vm && !process->is_refused) process->vm = read_vm(frame);
  } catch (const BadMemory& reason) {
    process->is_refused = true;
    file_.note(fmt::format("no Java methods are shown for {}: {}", file_.path(), reason.what()));
  }
  return process->vm ? step_generated(*process->vm, frame) : Step::as_usual;
}

void HotSpot::end_process(std::uint64_t process) {
  const std::scoped_lock lock(mutex_);
  processes_.erase(process);
}

std::shared_ptr<HotSpot::Process> HotSpot::process_of(const UnwindFrame& frame) {
  const std::scoped_lock lock(mutex_);
  auto& process = processes_[frame.process()];
  if (!process) process = std::make_shared<Process>();
  return process;
}

std::unique_ptr<Vm> HotSpot::read_vm(const UnwindFrame& frame) const {
  const ProcessMemory memory(frame);
  const auto address_of = [&](CodeRange symbol) {
    return symbol.offset != 0 ? frame.file_start() + symbol.offset : 0;
  };
  const auto is_readable = [&] {
    std::array<char, 1> byte{};
    return memory.read(frame.file_start() + export_.offset, byte);
  };
  errno = 0;
  if (!is_readable()) {
    if (errno == EPERM) throw BadMemory("only root may read this process's memory");
    return nullptr;
  }
  if (field<std::uint16_t>(file_.image(), offsetof(Elf64_Ehdr, e_machine)) != cpu::machine)
    throw BadMemory("it is not built for x86-64");
  try {
    const VmStructs structs(
        memory, [&](const std::string& name) { return address_of(file_.find_export(name)); });
    const auto layout = Layout::read(memory, structs);
    // By the time that this is set, the code cache and the counters have been made.
    if (memory.pointer(layout.statics.call_stub_return) == 0) return nullptr;
    return std::make_unique<Vm>(memory, layout, address_of(file_.find_symbol(StubNames::symbol)));
  } catch (const BadMemory&) {
    if (is_readable()) throw;
    return nullptr;
  }
}

}  // namespace perfhost::java
