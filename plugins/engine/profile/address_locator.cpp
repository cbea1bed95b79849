#include "profile/address_locator.hpp"

#include <utility>

#include "symbols/jit_dump.hpp"

namespace perfhost::profile {

LocationId AddressLocator::locate_uncached(const Task& task, Location location) {
  const std::uint64_t address = location.instruction();
  const Mapping* mapping = nullptr;
  if (location.mode == PERFHOST_MODE_USER) mapping = task.space->find(address);
  if (location.mode == PERFHOST_MODE_KERNEL) mapping = kernel_space_at(address).find(address);
  Mapping generated;
  if (const auto* dump = task.space->jit_dump; dump != nullptr &&
                                               location.mode == PERFHOST_MODE_USER &&
                                               (mapping == nullptr || mapping->may_be_generated)) {
    if (const auto own = dump->translate(address, task.space->jit_epoch)) {
      mapping = &(generated = {.bias = *own - address, .file = task.space->jit_file});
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
  const bool is_kernels = task.space->find(address) == nullptr &&
                          (address >> 63 != 0 || (address != 0 && kernel.find(address) != nullptr &&
                                                  kernel.find(0) == nullptr));
  return locate(task, is_kernels ? PERFHOST_MODE_KERNEL : PERFHOST_MODE_USER, address, false);
}

}  // namespace perfhost::profile
