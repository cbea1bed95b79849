#pragma once

#include <optional>
#include <unordered_map>

#include "abi/records.hpp"
#include "engine/model/address_space.hpp"
#include "system/machine.hpp"

namespace perfhost::capture {

// Follows where processes have the code of programs and libraries, so that a process is looked into
// only when it maps memory over some. A JIT's many other mappings then cost a lookup each.
class LoadedCode {
 public:
  explicit LoadedCode(kernel::Machine machine) : machine_(std::move(machine)) {}

  void play_task(kernel::Record record);  // A fork, a name or an exit.
  void map(const kernel::MappingRecord& mapping, bool is_of_image);

  // If a new mapping holds the text that it replaces, the address from which it does.
  std::optional<std::uint64_t> start_of_moved_text(const kernel::MappingRecord& mapping) const;

 private:
  struct Process {
    model::AddressSpace code;
    bool awaits_program = false;  // An exec maps that first.
  };

  kernel::Machine machine_;
  std::unordered_map<std::int32_t, Process> processes_;
};

}  // namespace perfhost::capture
