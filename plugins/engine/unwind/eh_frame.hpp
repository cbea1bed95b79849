#pragma once

#include "engine/unwind/call_frame_info.hpp"

namespace perfhost::unwind {

// The rules of an .eh_frame section that is in no file, as a JIT gives it. It is for one thread at
// a time, and as slow as CallFrameInfo.
class EhFrame {
 public:
  // Copies the bytes. Their relative addresses count from `address`, where the section lies.
  EhFrame(std::string_view bytes, std::uint64_t address, const Architecture& architecture);

  std::optional<Rule> rule_at(std::uint64_t address);

 private:
  const Architecture& architecture_;
  std::optional<symbols::ElfFile> file_;
  FrameTable table_;
};

}  // namespace perfhost::unwind
