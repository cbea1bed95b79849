// Which numbering a system call follows. Its tracepoint does not say.
#pragma once

#include <optional>
#include <unordered_set>

#include "abi/sample_layout.hpp"
#include "call_table.hpp"

namespace perfhost::trace {

// The user registers that `abi_of_entry` needs. None where they would tell nothing.
extern const std::uint64_t abi_registers;

// `mask` is the event's sample_regs_user. Nothing if the registers do not tell.
std::optional<Abi> abi_of_entry(const kernel::SampledRegisters& registers, std::uint64_t mask);

// For samples without registers, and for calls whose entry was not seen.
class ProcessAbis {
 public:
  void follow(kernel::Record record);
  Abi of(std::int32_t pid) const { return compat_.contains(pid) ? Abi::compat : Abi::native; }

 private:
  void set(std::int32_t pid, Abi abi);

  std::unordered_set<std::int32_t> compat_;
};

}  // namespace perfhost::trace
