// Finds the files of exactly the build that was recorded.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "abi/records.hpp"
#include "engine/symbols/elf/elf_file.hpp"
#include "engine/symbols/origin.hpp"
#include "perf/clocks.hpp"

namespace perfhost::symbols {

constexpr std::string_view vdso_path = "[vdso]";
constexpr std::string_view compat_vdso_path =
    "[vdso32]";  // That of a 32-bit process on a 64-bit kernel.

struct RecordedFile {
  std::string path;
  std::string build_id;
  kernel::Inode inode;
  std::int32_t pid = 0;  // Of a process that mapped it, and may still be running.
  // Gives the latest that it can have been mapped. Empty if only the recording's own date tells.
  std::function<kernel::Date()> mapped_by;
  std::uint64_t image_offset = 0;  // Of an image inside the file, which is then what is meant.
};

struct LocatedFiles {
  std::string runtime_path;  // The file that ran, or a copy. Empty if there is none.
  std::string debug_path;    // Its separate debug file, if any.
  std::string problem;       // Why the file at the recorded path was passed over.
  std::vector<std::string> searched;
  std::string shared_debug_path;   // What dwz moved out of its DWARF.
  std::uint64_t image_offset = 0;  // In the runtime file.
  std::string original_path;       // Where that was when it ran, under --symfs if there is one.

  std::string why_not_found() const;  // Empty if it was found.
  const std::string& dwarf_path() const { return debug_path.empty() ? runtime_path : debug_path; }
  std::uint64_t dwarf_offset() const { return debug_path.empty() ? image_offset : 0; }
  std::optional<ElfFile> open_runtime() const;
  std::optional<ElfFile> open_debug() const;
};

LocatedFiles locate(const RecordedFile& recorded, const Origin& origin);
bool is_present(const RecordedFile& recorded, const Origin& origin);  // Without its debug files.
// For a mapping of code that the recorder did not identify: where its image starts in the file.
std::uint64_t locate_inner_image(const kernel::MappingRecord& mapping, const Origin& origin);
// The kernel's ELF file. Throws std::runtime_error if the user named one that will not do.
LocatedFiles locate_kernel_image(const Origin& origin);

// For the files of a JIT, which nothing identifies. Empty if they are another machine's.
std::string locate_jit_file(const RecordedFile& recorded, const Origin& origin);

// Without the mark that the kernel adds to the path of a deleted file.
std::string_view path_when_present(std::string_view path);

// Whether an open file is the one that a mapping named, as far as the inode tells.
bool has_inode(const kernel::FileDescriptor& file, const kernel::Inode& inode);

}  // namespace perfhost::symbols
