// --objdump: instructions as GNU's or LLVM's program spells them.
#pragma once

#include "engine/symbols/code/disassembler.hpp"

namespace perfhost::annotation {

// Gives the address, mnemonic and operands, or nothing for a line that is no instruction's.
std::optional<Instruction> parse_objdump_line(std::string_view line);

// As `disassemble`, for code that has a path. Throws symbols::MissingCode if the program shows
// none.
std::vector<Instruction> disassemble_with(const std::string& program, const symbols::Code& code,
                                          Syntax syntax);

}  // namespace perfhost::annotation
