#include "engine/symbols/code/objdump.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "os/helper_program.hpp"
#include "support/printable.hpp"

namespace perfhost::annotation {
namespace {

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::vector<std::string> objdump_command(const std::string& program, const symbols::Code& code,
                                         Syntax syntax) {
  std::vector<std::string> words = {
      program,
      "-d",
      "-z",
      "--no-show-raw-insn",
      fmt::format("--start-address={:#x}", code.address),
      fmt::format("--stop-address={:#x}", code.address + code.bytes.size())};
  if (syntax == Syntax::intel && (code.machine == EM_X86_64 || code.machine == EM_386))
    words.emplace_back("-Mintel");
  words.push_back(code.path);
  return words;
}

// Our own disassembler, where there is one, still says where an instruction leads.
void add_flow(std::vector<Instruction>& instructions, const symbols::Code& code, Syntax syntax) {
  auto own = make_x86_disassembler(code, syntax);
  if (!own) own = make_risc_disassembler(code);
  if (!own) return;
  for (auto& instruction : instructions) {
    const auto after = std::ranges::upper_bound(code.marks, instruction.address, {},
                                                &symbols::ContentMark::address);
    const auto content =
        after != code.marks.begin() ? std::prev(after)->content : symbols::Content::code;
    auto decoded = own->decode(instruction.bytes, instruction.address, content);
    if (decoded.bytes != instruction.bytes) continue;
    instruction.flow = decoded.flow;
    if (!decoded.target) continue;
    // A prefix of x86 reads as the mnemonic, and is then followed by the real one.
    if (decoded.mnemonic.find(' ') != std::string::npos) instruction.mnemonic = decoded.mnemonic;
    instruction.target = decoded.target;
    instruction.operands = std::move(decoded.operands);
  }
}

}  // namespace

std::optional<Instruction> parse_objdump_line(std::string_view line) {
  line = without_blanks(line);
  Instruction instruction;
  const auto [end, error] =
      std::from_chars(line.data(), line.data() + line.size(), instruction.address, 16);
  line.remove_prefix(static_cast<std::size_t>(end - line.data()));
  if (error != std::errc() || !line.starts_with(':')) return std::nullopt;
  std::string text(without_blanks(line.substr(1)));
  if (text.empty()) return std::nullopt;
  std::ranges::replace(text, '\t', ' ');
  const std::size_t blank = std::min(text.find(' '), text.size());
  instruction.mnemonic = printable(text.substr(0, blank));
  instruction.operands = printable(without_blanks(std::string_view(text).substr(blank)));
  return instruction;
}

std::vector<Instruction> disassemble_with(const std::string& program, const symbols::Code& code,
                                          Syntax syntax) {
  kernel::HelperProgram objdump(objdump_command(program, code, syntax));
  std::vector<Instruction> all;
  while (const auto line = objdump.read_line()) {
    auto instruction = parse_objdump_line(*line);
    if (instruction && instruction->address - code.address < code.bytes.size() &&
        (all.empty() || instruction->address > all.back().address))
      all.push_back(std::move(*instruction));
  }
  if (all.empty() || all.front().address != code.address)
    throw symbols::MissingCode(program + " shows none of it");
  for (std::size_t index = 0; index < all.size(); ++index) {
    const auto length =
        index + 1 < all.size() ? all[index + 1].address - all[index].address : std::string::npos;
    all[index].bytes = code.bytes.substr(all[index].address - code.address, length);
  }
  add_flow(all, code, syntax);
  return all;
}

}  // namespace perfhost::annotation
