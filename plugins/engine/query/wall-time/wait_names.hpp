// What the names of functions tell of a wait.
#pragma once

#include <cstdint>
#include <string_view>

namespace perfhost::query {

struct NamedFrame {
  std::string_view function;
  std::string_view file;
  std::string_view source;  // Only for the frames of an interpreter's program.
  bool is_in_kernel;
};

// Whose code it is, from the least telling.
enum class Owner : std::uint8_t { scheduler, kernel, c_library, runtime, program };

Owner owner_of(const NamedFrame& frame);

// These are for the kernel's functions. The last two give a PERFHOST_REASON_*.
bool is_of_scheduler(std::string_view function);
bool enters_interrupt(std::string_view function);
std::uint32_t reason_to_wait_in(std::string_view function);
std::uint32_t reason_to_be_woken_by(std::string_view function);

}  // namespace perfhost::query
