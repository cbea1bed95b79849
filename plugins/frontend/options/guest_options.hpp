// The options about the guests of a hypervisor.
#pragma once

#include <array>
#include <perfhost/options.hpp>
#include <string_view>

#include "engine/symbols/guest/guest_files.hpp"

namespace perfhost::frontend {

struct GuestFileOption {
  std::string_view name;
  std::string_view setting;
  std::string_view value_name;
  std::string_view help;
  std::string symbols::SearchPaths::* path;
};

constexpr auto guest_file_options = std::to_array<GuestFileOption>(
    {{"guestkallsyms", "guest.kallsyms", "FILE", "A copy of a guest's /proc/kallsyms",
      &symbols::SearchPaths::guest_kernel_symbols},
     {"guestmodules", "guest.modules", "FILE", "A copy of that guest's /proc/modules",
      &symbols::SearchPaths::guest_modules},
     {"guestvmlinux", "guest.vmlinux", "FILE", "The ELF file of that guest's kernel",
      &symbols::SearchPaths::guest_kernel_image},
     {"guestmount", "guest.mount", "FOLDER",
      "Has each guest's root, in a folder named by its process id",
      &symbols::SearchPaths::guest_mount}});

constexpr std::string_view guest_side_help =
    "Whose code counts on a hypervisor: host, guest or both";

symbols::Side parse_side(std::string_view text);

void declare_guest_files(Options& options, symbols::SearchPaths& paths);
void declare_guest_side(Options& options, symbols::Side& side);

}  // namespace perfhost::frontend
