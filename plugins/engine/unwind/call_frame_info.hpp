#pragma once

#include <memory>
#include <optional>

#include "engine/symbols/elf/locator.hpp"
#include "engine/unwind/rule.hpp"

struct Dwarf;
struct Dwarf_CFI_s;

namespace perfhost::unwind {

// Decodes the unwinding rules of one binary. This is slow, so callers keep what it gives, by exact
// address: the ranges that libdw 0.188 reports are wrong after DW_CFA_restore_state.
class CallFrameInfo {
 public:
  CallFrameInfo(symbols::LocatedFiles files, const Architecture& architecture);

  std::optional<Rule> rule_at(std::uint64_t file_offset);

 private:
  struct End {
    void operator()(Dwarf_CFI_s* table) const;
    void operator()(Dwarf* dwarf) const;
  };

  Dwarf_CFI_s* debug_frame();

  symbols::LocatedFiles files_;
  const Architecture& architecture_;
  std::optional<symbols::ElfFile> runtime_;
  symbols::LoadSegments segments_;
  std::unique_ptr<Dwarf_CFI_s, End> eh_frame_;
  bool tried_debug_frame_ = false;
  std::optional<symbols::ElfFile> debug_;
  std::unique_ptr<Dwarf, End> dwarf_;
};

}  // namespace perfhost::unwind
