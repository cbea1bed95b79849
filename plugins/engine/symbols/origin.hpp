#pragma once

#include <ctime>
#include <memory>
#include <string>

#include "system/machine.hpp"

namespace perfhost::symbols {

class HeldFiles;
class SymbolSources;

// Where the user says that code and names are. What is not said is empty.
struct SearchPaths {
  std::string root;  // --symfs: stands for "/" in the recording's paths.
  std::string kernel_image;
  std::string kernel_symbols;
  std::string cache_folder;         // perf's build id cache.
  const HeldFiles* held = nullptr;  // Only the recorder has these.

  // For the guests of a hypervisor.
  std::string guest_kernel_image;
  std::string guest_kernel_symbols;
  std::string guest_modules;
  std::string guest_mount;  // Holds each guest's root, in a folder named by its process id.

  bool ignores_kernel_image = false;  // No vmlinux is read, even one that is given.
  std::string addr2line;  // A program to ask for source lines, in place of our reading of DWARF.
};

// Where and when a recording was made, and where it is being read. What it does not say is empty.
struct Origin {
  std::string host_name;
  std::string release;
  std::string architecture;
  std::string kernel_build_id;
  timespec time{};

  kernel::Machine here;
  SearchPaths paths;
  std::shared_ptr<SymbolSources> sources;  // Null if no plugin is to be asked.

  enum class Verdict { same, different, cannot_tell };
  Verdict compare_kernel() const;
  bool is_another_host() const;
};

std::string to_hex(std::string_view bytes);

// Old recordings pad every build id to 20 bytes with zeros, and none holds more than 20.
bool build_ids_match(std::string_view recorded, std::string_view actual);

}  // namespace perfhost::symbols
