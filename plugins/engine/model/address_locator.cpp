#include "engine/model/address_locator.hpp"

#include <utility>

namespace perfhost::model {
namespace {

// Addresses further than this from the kernel's code are not worth reading its symbols for.
constexpr std::uint64_t largest_kernel = 1 << 30;

// The variables that start as zeros lie in nameless memory after their file's last mapping, and the
// kernel's lie after its code.
const Mapping* possible_owner(const AddressSpace& space, std::uint64_t address, bool in_kernel) {
  const auto* below = space.last_from(address);
  if (below == nullptr) return nullptr;
  if (in_kernel) return address - below->start < largest_kernel ? below : nullptr;
  return address < below->end && below->may_be_generated ? space.find(below->start - 1) : nullptr;
}

// Code may run before it is written down, so what was written later is the second choice.
std::optional<Mapping> find_generated(const Process& process, std::uint64_t address) {
  for (const bool is_written : {true, false}) {
    bool is_in_doubt = false;
    for (const auto& jit : process.jits) {
      if (jit.table->may_have_placed(address, jit.epoch) != is_written) continue;
      if (jit.is_inherited && is_in_doubt) return std::nullopt;
      if (const auto own = jit.table->translate(address, jit.epoch))
        return Mapping{.bias = *own - address, .file = jit.file};
      is_in_doubt |= is_written;
    }
  }
  return std::nullopt;
}

}  // namespace

LocationId AddressLocator::locate_uncached(const Task& task, Location location) {
  const std::uint64_t address = location.instruction();
  const Mapping* mapping = nullptr;
  if (location.mode == PERFHOST_MODE_USER) mapping = task.process->find(address);
  if (location.mode == PERFHOST_MODE_KERNEL) mapping = history_.find_in_kernel(address);
  if (is_guest_mode(location.mode) && guests) {
    // Chains are cached by the version of a process, which others may share.
    if (guest_runners_.insert(task.pid).second) history_.mark_changed(*task.process);
    mapping = guests->find(task.pid, location.mode, address);
  }
  Mapping generated;
  if (location.mode == PERFHOST_MODE_USER && (mapping == nullptr || mapping->may_be_generated)) {
    if (const auto found = find_generated(*task.process, address)) {
      generated = *found;
      if (mapping != nullptr) generated.length = mapping->length;
      mapping = &generated;
    }
  }
  if (mapping != nullptr) {
    location.file = mapping->file;
    location.address += mapping->bias;
    if (auto& file = catalog_.files[location.file]; !std::exchange(file.was_hit, true)) {
      file.mapped_size = mapping->length;
      names_.prefetch(location);
    }
  }
  return catalog_.intern(location);
}

LocationId AddressLocator::locate_anywhere(const Task& task, std::uint64_t address) {
  const auto& kernel = history_.kernel();
  const bool is_kernels = task.process->find(address) == nullptr &&
                          (address >> 63 != 0 || (address != 0 && kernel.find(address) != nullptr &&
                                                  kernel.find(0) == nullptr));
  return locate(task, is_kernels ? PERFHOST_MODE_KERNEL : PERFHOST_MODE_USER, address, false);
}

LocationId AddressLocator::locate_in_guest(const Task& task, std::uint64_t address) {
  return locate(task, address >> 63 != 0 ? PERFHOST_MODE_GUEST_KERNEL : PERFHOST_MODE_GUEST_USER,
                address, false);
}

LocationId AddressLocator::locate_data(const Task& task, std::uint64_t address) {
  const LocationId found = locate_anywhere(task, address);
  auto location = catalog_.locations[found];
  if (address == 0 || catalog_.files[location.file].kind != PERFHOST_FILE_UNKNOWN) return found;
  const bool in_kernel = location.mode == PERFHOST_MODE_KERNEL;
  const auto* owner =
      possible_owner(in_kernel ? history_.kernel() : task.process->space, address, in_kernel);
  if (owner == nullptr || owner->may_be_generated) return found;
  location.file = owner->file;
  location.address = address + owner->bias;
  auto* binary = source_of_names(catalog_, location);
  if (binary == nullptr || !binary->function_at(location.address)) return found;
  catalog_.files[location.file].was_hit = true;
  return catalog_.intern(location);
}

LocationId AddressLocator::locate_at(ThreadId id, std::uint64_t time, std::uint64_t address) {
  const auto& thread = catalog_.threads[id];
  const auto states = history_.states_from(thread.pid, time);
  const auto* known = states.empty() ? history_.find_process(thread.pid) : &states.front().process;
  if (!states.empty() && states.front().start > time) known = nullptr;
  const Task task{.pid = thread.pid,
                  .process = std::make_shared<Process>(known != nullptr ? *known : Process())};
  // Only a stack can lead into the program that an exec has replaced.
  if (std::exchange(task.process->before_exec, {})) history_.mark_changed(*task.process);
  for (auto& jit : task.process->jits) {
    if (!jit.is_inherited) jit.epoch = jit.table->epoch_at(time);
    history_.mark_changed(*task.process);
  }
  return locate_data(task, address);
}

}  // namespace perfhost::model
