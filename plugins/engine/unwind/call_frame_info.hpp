#pragma once

#include <memory>
#include <optional>

#include "engine/symbols/elf/locator.hpp"
#include "engine/unwind/rule.hpp"

struct Dwarf;
struct Dwarf_CFI_s;

namespace perfhost::unwind {

struct EndFrameTable {
  void operator()(Dwarf_CFI_s* table) const;
};
using FrameTable = std::unique_ptr<Dwarf_CFI_s, EndFrameTable>;

// The table may be null. `row_start` gets an address at or before that where the rule begins.
std::optional<Rule> rule_in_table(Dwarf_CFI_s* table, std::uint64_t address,
                                  const Architecture& architecture,
                                  std::uint64_t* row_start = nullptr);

// Decodes the unwinding rules of one binary. This is slow, so callers keep what it gives, by exact
// address: the ranges that libdw 0.188 reports are wrong after DW_CFA_restore_state.
class CallFrameInfo {
 public:
  CallFrameInfo(symbols::LocatedFiles files, const Architecture& architecture);

  std::optional<Rule> rule_at(std::uint64_t file_offset, std::uint64_t* row_start = nullptr);

  // The file's own, which may be the 32-bit kind of the one that was given.
  const Architecture& architecture() const { return *architecture_; }
  const symbols::ElfFile* file() const { return runtime_ ? &*runtime_ : nullptr; }
  std::optional<std::uint64_t> address_of(std::uint64_t file_offset) const {
    return segments_.address_of(file_offset);
  }

 private:
  struct End {
    void operator()(Dwarf* dwarf) const;
  };

  Dwarf_CFI_s* debug_frame();

  symbols::LocatedFiles files_;
  const Architecture* architecture_;
  std::optional<symbols::ElfFile> runtime_;
  symbols::LoadSegments segments_;
  FrameTable eh_frame_;
  bool tried_debug_frame_ = false;
  std::optional<symbols::ElfFile> debug_;
  std::unique_ptr<Dwarf, End> dwarf_;
};

}  // namespace perfhost::unwind
