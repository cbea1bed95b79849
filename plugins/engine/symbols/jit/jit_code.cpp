// The machine code of a JIT's functions. A recording keeps only their names and lines.
#include <elf.h>

#include <algorithm>

#include "engine/symbols/jit/jit_table.hpp"

namespace perfhost::symbols {

std::vector<SourceFrame> JitTable::frames_at(std::uint64_t address) {
  const auto line = line_at(address);
  return line.path.empty() ? std::vector<SourceFrame>() : std::vector<SourceFrame>{{"", line}};
}

std::string JitTable::why_no_code() const {
  return read_dump ? "" : "a perf map has no machine code: have the JIT write a jitdump file";
}

const JitRecords& JitTable::dumped_records() {
  if (!read_dump) throw MissingCode(why_no_code());
  if (dump_) return dump_->records;
  auto dump = std::make_unique<Dump>(Dump{read_dump()});
  auto records = read_jit_records(dump->bytes, "");
  if (!records) throw MissingCode("it is missing, or is no jitdump file");
  dump->records = std::move(*records);
  return (dump_ = std::move(dump))->records;
}

// What was at that address in the process when the code was loaded, or else came first afterwards.
std::optional<Function> JitTable::function_beside(const Code& code, std::uint64_t address) {
  if (address - code.load.start < code.symbol.size)
    return Function{code.load.start, code.symbol.size, {&code.symbol, 1}};
  const auto loaded = std::ranges::find(placements_, &code, &Placement::code);
  const auto number = pieces_.find(address, static_cast<std::size_t>(loaded - placements_.begin()));
  if (!number) return std::nullopt;
  const auto& other = placements_[*number];
  return Function{other.start, other.code->symbol.size, {&other.code->symbol, 1}};
}

Code JitTable::code_of(const Function& function) {
  const auto& records = dumped_records();
  const auto* code = code_at(function.start);
  if (code == nullptr) throw MissingCode("it has no such function");
  // Another run may have had the same pid, but did not load the same code in the same nanosecond.
  for (const auto& load :
       std::ranges::equal_range(records.placements, code->load.time, {}, &JitPlacement::time)) {
    if (!load.loaded || load.index != code->load.index || load.start != code->load.start) continue;
    const auto bytes = records.codes[*load.loaded].bytes;
    if (bytes.size() != code->symbol.size) throw MissingCode("it lacks the machine code");
    return {.bytes = std::string(bytes),
            .address = load.start,
            .machine = static_cast<std::uint16_t>(records.machine),
            .is_big_endian = records.machine == EM_PPC64 && !dump_->bytes.starts_with('D'),
            .symbol_at = [this, code](auto target) { return function_beside(*code, target); }};
  }
  throw MissingCode("it is not the file that was recorded");
}

}  // namespace perfhost::symbols
