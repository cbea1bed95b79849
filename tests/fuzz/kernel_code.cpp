// The code of BPF programs and of modules.
#include "engine/symbols/kernel/bpf_code.hpp"
#include "engine/symbols/kernel/module_file.hpp"
#include "support/bpf_features.hpp"
#include "system/sysfs.hpp"
#include "targets.hpp"

namespace perfhost::fuzz {
namespace {

constexpr std::string_view before_bpf_types = "TYPES";

}  // namespace

bool parse_bpf_programs(std::string_view input) {
  const std::size_t end = std::min(input.find(before_bpf_types), input.size());
  const symbols::BpfPrograms programs(
      std::string(input.substr(0, end)),
      std::string(input.substr(std::min(end + before_bpf_types.size(), input.size()))),
      kernel::ByteOrder::native);
  const auto* function = programs.find(0x1000, 4);
  if (function != nullptr && function->bytes.size() != 4) std::abort();
  return !programs.empty();
}

Seeds bpf_program_seeds() {
  const test::StoredBpfProgram program{0x1000, "code", "filter.c", 2};
  return {program.programs().append(before_bpf_types) + program.types()};
}

bool parse_module(std::string_view input) try {
  auto file = symbols::ElfFile::from_memory(input);
  if (!file) return false;
  symbols::ModuleFile module(std::move(*file));
  const auto function = module.function_at(0);
  if (!function) return false;
  const auto code = module.code_of(*function);
  if (code.bytes.size() > function->length) std::abort();
  code.symbol_at(function->length);
  return true;
} catch (const symbols::MissingCode&) {
  return false;
}

Seeds module_seeds() { return {kernel::text_of(SEED_MODULE)}; }

}  // namespace perfhost::fuzz
