// ELF images that are mapped from inside another file, such as the libraries in an apk.
#pragma once

#include <optional>

#include "abi/records.hpp"
#include "engine/symbols/elf/elf_file.hpp"

namespace perfhost::symbols {

// The offsets in an image from the first of its code to the last.
struct CodeExtent {
  std::uint64_t start = UINT64_MAX;
  std::uint64_t end = 0;

  static CodeExtent of(const ElfFile& image);
  bool is_mapped_by(const kernel::MappingRecord& mapping, std::uint64_t image_offset = 0) const;
};

// Where in the file the image starts whose code is mapped. It must start at a multiple of 4 KiB,
// within 128 MiB of the mapping's offset. Nothing if that code is no image's, or the file's own.
std::optional<std::uint64_t> find_inner_image(const kernel::FileDescriptor& file,
                                              const kernel::MappingRecord& mapping);

// Our recorder notes that offset in the place of a record's device, as docs/internals/formats.md
// says.
void note_image_offset(kernel::MappingRecord& mapping, std::uint64_t offset);
std::uint64_t noted_image_offset(const kernel::MappingRecord& mapping);  // Or 0.

}  // namespace perfhost::symbols
