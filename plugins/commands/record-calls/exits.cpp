#include "exits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/symbols/code/disassembler.hpp"
#include "engine/symbols/elf/function_ranges.hpp"
#include "roles.hpp"

namespace perfhost::calls {
namespace {

using annotation::Flow;
using annotation::Instruction;
using probes::Program;
using symbols::CodeRange;

// Past this, tail calls are not followed: each probe slows all who run that code.
constexpr std::size_t most_functions = 64;

std::optional<CodeRange> function_around(const Program& program, std::uint64_t address) {
  if (const auto* symbol = program.function_at(address); symbol != nullptr && symbol->size != 0)
    return CodeRange{symbol->address, symbol->size};
  const symbols::LoadedImage image(*program.file());
  const auto* frames = program.file()->section(".eh_frame");
  return symbols::FunctionRanges(
             image, frames != nullptr ? symbols::Region{frames->header.sh_addr, frames->bytes()}
                                      : symbols::Region())
      .at(address);
}

bool holds(const CodeRange& range, std::uint64_t address) {
  return address - range.start < range.length;
}

std::vector<Instruction> decode(const Program& program, const CodeRange& range) {
  return annotation::disassemble(
      {.bytes = std::string(program.code_at(range.start).substr(0, range.length)),
       .address = range.start,
       .machine = EM_X86_64},
      annotation::Syntax::att);
}

// A probe in the middle of an instruction, or in a table among them, would corrupt the program.
bool is_all_code(std::span<const Instruction> code, const CodeRange& range) {
  return !code.empty() && std::ranges::all_of(code, [&](const Instruction& each) {
    if (each.mnemonic == "(bad)") return false;
    if (!each.target || !holds(range, *each.target)) return true;
    // glibc jumps over a lock prefix.
    const auto next = std::ranges::upper_bound(code, *each.target, {}, &Instruction::address);
    const std::uint64_t inside = *each.target - next[-1].address;
    return inside == 0 || (inside == 1 && next[-1].bytes.starts_with('\xf0'));
  });
}

bool is_conditional(const Instruction& jump) { return !jump.mnemonic.ends_with("jmp"); }

bool is_cold_part(const CodeAddress& place) {
  const auto* symbol = place.file->program.function_at(place.address);
  return symbol != nullptr && symbol->name.find(".cold") != std::string::npos;
}

// The entry of the GOT through which a stub of the PLT jumps.
std::optional<std::uint64_t> slot_of_stub(const Program& program, std::uint64_t address) {
  const bool is_stub = std::ranges::any_of(program.file()->sections(), [&](const auto& section) {
    return section.name.starts_with(".plt") &&
           holds({section.header.sh_addr, section.header.sh_size}, address);
  });
  if (!is_stub) return std::nullopt;
  const auto code = decode(program, {address, 16});
  const auto jump = std::ranges::find(code, Flow::jump, &Instruction::flow);
  return jump != code.end() ? jump->data.value_or(0) : 0;
}

// Empty unless the loader fills the slot with a function that it looks up by name.
std::string import_at(const symbols::ElfFile& file, std::uint64_t slot) {
  const auto sections = file.sections();
  for (const auto& list : sections) {
    if (list.header.sh_type != SHT_RELA || list.header.sh_link >= sections.size()) continue;
    const auto& table = sections[list.header.sh_link];
    GElf_Rela relocation;
    for (int index = 0; gelf_getrela(list.data(), index, &relocation) != nullptr; ++index) {
      const auto type = GELF_R_TYPE(relocation.r_info);
      GElf_Sym symbol;
      if (relocation.r_offset != slot ||
          (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
          gelf_getsym(table.data(), static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol) ==
              nullptr)
        continue;
      const char* name = elf_strptr(file.get(), table.header.sh_link, symbol.st_name);
      return name != nullptr ? name : "";
    }
  }
  return {};
}

class ExitFinder {
 public:
  ExitFinder(LoadedFiles& files, std::span<const CodeAddress> entries)
      : files_(files), entries_(entries.begin(), entries.end()) {}

  RolesByAddress run() {
    for (const auto& entry : entries_) {
      if (take_on(entry) != entry.address) {
        throw Error(
            fmt::format("the code at {:#x} in {} cannot be read, so it is not safe to probe",
                        entry.address, entry.file->program.name()));
      }
      roles_[entry] |= role::entry;
    }
    for (; !unread_.empty(); unread_.pop_front()) read(unread_.front());
    return std::move(roles_);
  }

 private:
  struct Function {
    LoadedFile* file;
    CodeRange range;
    std::vector<Instruction> code;
  };

  // Gives the start of the function that has the address, if its exits are going to be probed.
  std::optional<std::uint64_t> take_on(const CodeAddress& place) {
    const auto& program = place.file->program;
    const auto range = function_around(program, place.address);
    if (!range || program.machine() != EM_X86_64) return std::nullopt;
    const CodeAddress start{place.file, range->start};
    if (taken_.contains(start)) return range->start;
    if (taken_.size() >= entries_.size() + most_functions) return std::nullopt;
    auto code = decode(program, *range);
    if (!is_all_code(code, *range)) return std::nullopt;
    taken_.insert(start);
    unread_.push_back({place.file, *range, std::move(code)});
    return range->start;
  }

  // Which of the definitions of an imported name is used is the loader's choice, so all count.
  std::vector<CodeAddress> targets_of(LoadedFile& file, const Instruction& jump) {
    const auto slot = jump.target ? slot_of_stub(file.program, *jump.target) : jump.data;
    if (!slot && jump.target) return {{&file, *jump.target}};
    const auto name = slot ? import_at(*file.program.file(), *slot) : "";
    std::vector<CodeAddress> targets;
    for (std::size_t index = 0; !name.empty() && files_.at(index) != nullptr; ++index) {
      for (const auto& symbol : files_.at(index)->program.symbols()) {
        if (symbol.name == name && symbol.is_function && !symbol.is_indirect)
          targets.push_back({files_.at(index), symbol.address});
      }
    }
    return targets;
  }

  void follow(const CodeAddress& source, const Instruction& jump, const CodeAddress& target) {
    if (entries_.contains(target)) {
      roles_[source] |= role::restart;
      if (is_conditional(jump))
        roles_[{source.file, source.address + jump.bytes.size()}] |= role::no_restart;
      return;
    }
    // A conditional jump leads to a cold part as a rule, and may be in a loop.
    if (take_on(target) != target.address || is_conditional(jump) || is_cold_part(target)) return;
    roles_[source] |= role::tail_call;
    roles_[target] |= role::arrival;
  }

  void read(const Function& function) {
    for (const auto& each : function.code) {
      const CodeAddress place{function.file, each.address};
      if (each.flow == Flow::back_to_caller) roles_[place] |= role::exit;
      if (each.flow != Flow::jump) continue;
      const bool stays = each.target && holds(function.range, *each.target);
      if (stays && *each.target != function.range.start) continue;
      for (const auto& target : targets_of(*function.file, each)) follow(place, each, target);
    }
  }

  LoadedFiles& files_;
  std::set<CodeAddress> entries_;
  std::set<CodeAddress> taken_;
  std::deque<Function> unread_;
  RolesByAddress roles_;
};

}  // namespace

RolesByAddress find_exits(LoadedFiles& files, std::span<const CodeAddress> entries) {
  return ExitFinder(files, entries).run();
}

}  // namespace perfhost::calls
