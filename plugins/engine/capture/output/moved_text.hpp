#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "abi/records.hpp"
#include "engine/symbols/elf/elf_file.hpp"
#include "system/machine.hpp"

namespace perfhost::capture {

// Whether it may be memory that text was copied to: anonymous, a memfd, or a file of huge pages
// that was deleted once it was open.
bool may_be_moved_text(const kernel::MappingRecord& mapping);

// Finds the text that a running process has moved to other memory at the same address, as is done
// to get huge pages. That is memory where a file that is still loaded has its code, and that holds
// no other bytes. A JIT's code at the address of an unloaded library is neither.
class MovedText {
 public:
  MovedText(const kernel::Machine& machine, int pid, int tid,
            std::optional<std::chrono::milliseconds> time_limit = {});

  bool has_all_mappings() const { return has_all_mappings_; }  // The limit can cut them short.
  std::span<const kernel::MappingRecord> mappings() const { return mappings_; }  // By address.
  // For one of those: the mapping of a file that it has replaced, in all or in part.
  std::optional<kernel::MappingRecord> original_of(const kernel::MappingRecord& mapping);

 private:
  struct Image {
    symbols::ElfFile elf;
    kernel::MappingRecord file;  // Only its path and inode count.
    std::uint64_t bias;          // From its link-time addresses.
  };

  const kernel::MappingRecord* data_after(const kernel::MappingRecord& mapping) const;
  std::optional<Image> open_by_data(const kernel::MappingRecord& data) const;
  std::optional<Image> open_program();
  std::optional<kernel::MappingRecord> text_in(const Image& image,
                                               const kernel::MappingRecord& mapping) const;
  bool holds_other_bytes(const Image& image, const kernel::MappingRecord& text) const;

  const kernel::Machine& machine_;
  int pid_;
  int tid_;
  bool has_all_mappings_ = true;
  std::deque<std::string> paths_;
  std::vector<kernel::MappingRecord> mappings_;
  // By the mapping of their data, and the program by null.
  std::map<const kernel::MappingRecord*, std::optional<Image>> images_;
};

}  // namespace perfhost::capture
