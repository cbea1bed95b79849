// Finds the files of exactly the build that was recorded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/records.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/origin.hpp"

namespace perfhost::symbols {

constexpr std::string_view vdso_path = "[vdso]";

struct RecordedFile {
  std::string path;
  std::string build_id;
  kernel::Inode inode;
};

struct LocatedFiles {
  std::string runtime_path;  // The file that ran, or a copy. Empty if there is none.
  std::string debug_path;    // Its separate debug file, if any.
  std::string problem;       // Why the file at the recorded path was passed over.
  std::vector<std::string> searched;

  std::string why_not_found() const;  // Empty if it was found.
  std::optional<ElfFile> open_runtime() const;
  std::optional<ElfFile> open_debug() const;
};

LocatedFiles locate(const RecordedFile& recorded, const Origin& origin);
// The kernel's ELF file. Throws std::runtime_error if the user named one that will not do.
LocatedFiles locate_kernel_image(const Origin& origin);

// Whether an open file is the one that a mapping named, as far as the inode tells.
bool has_inode(const kernel::FileDescriptor& file, const kernel::Inode& inode);

}  // namespace perfhost::symbols
