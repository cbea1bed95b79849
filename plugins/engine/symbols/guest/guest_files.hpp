// What the user says of the guests of a hypervisor.
#pragma once

#include <map>
#include <perfhost/host.hpp>

#include "engine/symbols/origin.hpp"

namespace perfhost::symbols {

// The guest that stands for all those that have no folder of their own.
constexpr std::int32_t default_guest = 0;
constexpr std::string_view guest_kernel_prefix = "[guest.kernel";

// Such as "[guest.kernel.kallsyms.1234]".
std::string guest_kernel_name(std::int32_t pid);

// What is not known is empty.
struct GuestFiles {
  std::string root;
  std::string kernel_image;
  std::string kernel_symbols;
  std::vector<kernel::Module> modules;
};

// By the id of the process that runs each. Throws Error if a file that was named will not do.
std::map<std::int32_t, GuestFiles> find_guests(const SearchPaths& paths);

// Whose code is sampled and shown.
enum class Side : std::uint8_t { unsaid, host, guest, both };

}  // namespace perfhost::symbols
