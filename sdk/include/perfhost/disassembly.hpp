// The C++ side of disassembly.h.
#pragma once

#include <perfhost/disassembly.h>

#include <map>
#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>

namespace perfhost {

struct MachineInstruction {
  std::uint64_t address;
  std::string text;
};

// By location. One whose code is not on this machine is left out.
inline std::map<std::uint32_t, MachineInstruction> instructions_at(
    const Host& host, const Profile& profile, std::span<const std::uint32_t> locations) {
  std::map<std::uint32_t, MachineInstruction> all;
  if (locations.empty()) return all;
  const auto service =
      host.load<perfhost_disassembly>(PERFHOST_DISASSEMBLY_1, PERFHOST_DISASSEMBLY_NAME);
  check(service.table.instructions(
      profile.get(), locations.data(), static_cast<std::uint32_t>(locations.size()), &all,
      [](void* found, const perfhost_instruction* foreign) {
        const auto instruction = received(foreign);
        return guarded([&] {
          (*static_cast<decltype(all)*>(found))[instruction.location] = {
              instruction.address, std::string(view(instruction.text))};
        });
      }));
  return all;
}

}  // namespace perfhost
