#pragma once

#include <filesystem>
#include <string>

#include "os/file_descriptor.hpp"
#include "system/machine.hpp"

namespace perfhost::cache {

// Something that can be cached: an ELF file, the vdso or the running kernel's symbols.
struct Source {
  std::string path;  // As recordings name it.
  std::string build_id;
  std::string role;             // Its name in its entry: "elf", "debug", "vdso" or "kallsyms".
  kernel::FileDescriptor file;  // Not open for the vdso.

  // Throws std::runtime_error with the cause alone.
  static Source open(const kernel::Machine& machine, const std::string& path);

  // For a file that may no longer be at `path`, but that `held_path` opens.
  static Source open_held(const std::string& path, const std::string& held_path);

  // Whether every user can read it where it is. The kernel's addresses are a secret.
  bool is_public() const;

  // Each makes `target` appear whole or not at all. A link fails where the file is on another
  // filesystem or, mostly, another user's.
  bool link_to(const std::filesystem::path& target) const;
  void copy_to(const std::filesystem::path& target) const;
};

}  // namespace perfhost::cache
