// `perf record --threads` writes a folder. Its file `data` has the header, and each thread of the
// recorder has a file `data.N` of records.
#pragma once

#include <filesystem>
#include <list>

#include "engine/perfdata/block.hpp"
#include "engine/perfdata/decompressor.hpp"
#include "engine/perfdata/event_index.hpp"
#include "os/file_descriptor.hpp"

namespace perfhost::perfdata {

std::vector<std::filesystem::path> list_part_files(const std::filesystem::path& folder);

// Reads those files side by side, so that the times of what it gives advance together.
class PartFiles {
 public:
  PartFiles(const std::filesystem::path& folder, kernel::ByteOrder order);

  // With whole records that are not compressed. False at the end.
  bool fill(Block& block, const EventIndex& events);
  // Of a file that is cut short or damaged. The others are still read.
  const std::string& damaged_name() const { return damaged_name_; }

 private:
  struct Part {
    std::string name;
    kernel::FileDescriptor file;
    std::string stored;  // As read, from `position` on.
    std::size_t position = 0;
    Decompressor decompressor;
    std::string inflated;
    std::string records;
    std::uint64_t time = 0;
  };

  std::size_t whole_size(std::string_view bytes) const;  // Of the first record, or 0.
  bool read_more(Part& part);
  std::size_t move_records(Part& part, std::span<char> space, const EventIndex& events) const;

  kernel::ByteOrder order_;
  std::list<Part> parts_;
  Block scratch_;
  std::string damaged_name_;
};

}  // namespace perfhost::perfdata
