// Finds the files of exactly the build that was recorded.
#pragma once

#include <optional>
#include <string>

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

  std::optional<ElfFile> open_runtime() const;
  std::optional<ElfFile> open_debug() const;
};

LocatedFiles locate(const RecordedFile& recorded, const Origin& origin);

// Whether an open file is the one that a mapping named, as far as the inode tells.
bool has_inode(const kernel::FileDescriptor& file, const kernel::Inode& inode);

}  // namespace perfhost::symbols
