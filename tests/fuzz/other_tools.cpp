// The lines that objdump and addr2line print.
#include "engine/symbols/code/objdump.hpp"
#include "engine/symbols/elf/addr2line.hpp"
#include "targets.hpp"

namespace perfhost::fuzz {

bool parse_tool_line(std::string_view input) {
  const auto instruction = annotation::parse_objdump_line(input);
  if (instruction && instruction->mnemonic.empty()) std::abort();
  return symbols::parse_source_line(input).line != 0 || instruction;
}

Seeds tool_line_seeds() {
  return {"  1139:\tmov    %rsp,%rbp", "/src/tree.cpp:12 (discriminator 3)"};
}

}  // namespace perfhost::fuzz
