#include "engine/symbols/kernel/generated_binary.hpp"

#include <elf.h>

#include "system/bpf_programs.hpp"

namespace perfhost::symbols {
namespace {

std::uint16_t elf_machine_of(std::string_view architecture) {
  if (architecture == "x86_64") return EM_X86_64;
  if (architecture == "aarch64" || architecture == "arm64") return EM_AARCH64;
  if (architecture.starts_with("ppc64")) return EM_PPC64;
  if (architecture.starts_with("arm")) return EM_ARM;
  return architecture.ends_with("86") ? EM_386 : EM_NONE;
}

}  // namespace

GeneratedBinary::GeneratedBinary(const kernel::KernelSymbolRecord& record,
                                 std::shared_ptr<const BpfPrograms> programs, KernelBinary* kernel,
                                 const Origin& origin)
    : start_(record.start),
      programs_(std::move(programs)),
      compiled_(programs_ ? programs_->find(record.start, record.length) : nullptr),
      kernel_(kernel),
      origin_(origin) {
  table_.add({0, table_.keep(record.name), record.length});
  table_.seal();
}

SourceLine GeneratedBinary::line_at(std::uint64_t offset) {
  if (compiled_ == nullptr) return {};
  const auto after = compiled_->lines.upper_bound(offset);
  return after != compiled_->lines.begin() ? std::prev(after)->second : SourceLine();
}

std::vector<SourceFrame> GeneratedBinary::frames_at(std::uint64_t offset) {
  const auto line = line_at(offset);
  return line.path.empty() ? std::vector<SourceFrame>() : std::vector<SourceFrame>{{"", line}};
}

Code GeneratedBinary::make_code(std::string bytes, std::uint64_t address) const {
  const auto architecture =
      origin_.architecture.empty() ? kernel::Machine::architecture() : origin_.architecture;
  const auto symbol_at = [this, address](std::uint64_t target) {
    const auto own = find_function(table_, target, 0 - address);
    return own || kernel_ == nullptr ? own : kernel_->function_at(target);
  };
  return {.bytes = std::move(bytes),
          .address = address,
          .machine = elf_machine_of(architecture),
          .is_big_endian = architecture == "ppc64",
          .symbol_at = symbol_at};
}

// A program's name has a hash of its instructions in it.
Code GeneratedBinary::read_loaded_code(const Function& function) const {
  const std::string missing = "the recording does not hold its code";
  const std::string_view name = function.aliases.empty() ? "" : function.aliases.front().name;
  if (!name.starts_with("bpf_prog_")) throw MissingCode(missing);
  if (origin_.compare_kernel() != Origin::Verdict::different) {
    for (auto& loaded : kernel::list_bpf_functions(true)) {
      if (loaded.name == name && loaded.start == start_ && loaded.code.size() == function.length)
        return make_code(std::move(loaded.code), start_);
    }
  }
  throw MissingCode(missing + ", and it is not loaded here, or only root may see it");
}

Code GeneratedBinary::code_of(const Function& function) {
  return compiled_ != nullptr ? make_code(std::string(compiled_->bytes), start_)
                              : read_loaded_code(function);
}

}  // namespace perfhost::symbols
