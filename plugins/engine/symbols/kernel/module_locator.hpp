#pragma once

#include "engine/symbols/elf/locator.hpp"

namespace perfhost::symbols {

struct RecordedModule {
  std::string name;  // With underscores for dashes.
  std::string path;  // It need not be a file's.
  std::string build_id;
};

// A module's file may be compressed with gzip, xz or zstd.
std::optional<ElfFile> open_module_file(const std::string& path);

// The files of exactly that build. Without a build id, only a file under --symfs is believed.
LocatedFiles locate_module(const RecordedModule& recorded, const Origin& origin);

}  // namespace perfhost::symbols
