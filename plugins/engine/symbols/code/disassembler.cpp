#include "engine/symbols/code/disassembler.hpp"

#include <algorithm>

namespace perfhost::annotation {

std::vector<Instruction> disassemble(const symbols::Code& code, Syntax syntax) {
  auto disassembler = make_x86_disassembler(code, syntax);
  if (!disassembler) disassembler = make_risc_disassembler(code);
  if (!disassembler) {
    throw symbols::MissingCode("there is no disassembler for ELF machine " +
                               std::to_string(code.machine));
  }
  std::vector<Instruction> instructions;
  auto content = symbols::Content::code;
  auto mark = code.marks.begin();
  for (std::size_t offset = 0; offset < code.bytes.size();) {
    const std::uint64_t address = code.address + offset;
    for (; mark != code.marks.end() && mark->address <= address; ++mark) content = mark->content;
    const auto bytes = std::string_view(code.bytes)
                           .substr(offset, mark != code.marks.end() ? mark->address - address
                                                                    : std::string_view::npos);
    offset += instructions.emplace_back(disassembler->decode(bytes, address, content)).bytes.size();
  }
  return instructions;
}

}  // namespace perfhost::annotation
