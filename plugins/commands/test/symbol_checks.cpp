// Checks that compare what we read of a file with its own tables, and with objdump's reading.
#include <unistd.h>

#include <algorithm>

#include "checks.hpp"
#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/symbols/elf/elf_symbols.hpp"
#include "frontend/workflows/child_process.hpp"
#include "support/printable.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"
#include "workloads.hpp"

namespace perfhost::self_test {
namespace {

symbols::ElfFile open_elf(const std::string& path) {
  auto file = symbols::ElfFile::open(path);
  if (!file) throw Error(path + " is not a readable ELF file");
  return std::move(*file);
}

// Of a function or variable that has bytes in the file.
std::optional<std::uint64_t> offset_in_file(const symbols::ElfFile& file, const GElf_Sym& symbol) {
  const auto type = GELF_ST_TYPE(symbol.st_info);
  if ((type != STT_FUNC && type != STT_OBJECT) || symbol.st_size == 0 ||
      symbol.st_shndx >= file.sections().size())
    return std::nullopt;
  const auto& section = file.sections()[symbol.st_shndx];
  if (!section.has_contents() || (section.header.sh_flags & SHF_ALLOC) == 0) return std::nullopt;
  return symbol.st_value - section.header.sh_addr + section.header.sh_offset;
}

// A debug file may have the name with its version after it.
bool is_called(const symbols::Function& function, std::string_view name) {
  const auto has_name = [&](const symbols::RawSymbol& each) {
    return TextScanner(each.name).until('@') == TextScanner(name).until('@');
  };
  return std::ranges::any_of(function.aliases, has_name) ||
         std::ranges::any_of(function.folded, has_name);
}

}  // namespace

void check_symbols(Trial& trial) {
  const auto& given = trial.settings().symbol_file;
  const std::string path = std::filesystem::absolute(given.empty() ? plugin_path() : given);
  const auto file = open_elf(path);
  auto list = symbols::symbols_of_type(file, SHT_SYMTAB);
  if (list.symbols == nullptr) list = symbols::symbols_of_type(file, SHT_DYNSYM);
  const symbols::Origin origin;
  symbols::ElfBinary binary({.path = path, .build_id = file.build_id()}, origin);
  std::size_t count = 0;
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(list.symbols, index, &symbol) != nullptr; ++index) {
    const auto offset = offset_in_file(file, symbol);
    if (!offset || list.name_of(symbol) == nullptr) continue;
    const auto name = printable(list.name_of(symbol));
    const auto found = binary.function_at(*offset);
    if (!found || !is_called(*found, list.name_of(symbol)))
      throw Error(fmt::format("a sample at {:#x} would not be in {}", *offset, name));
    // In perf's form, since its scripts look for their workload's functions here.
    trial.note(fmt::format("{:x}-{:x} {} {}", found->start, found->start + found->length,
                           "wlg"[static_cast<int>(symbols::binding_of(symbol))], name));
    ++count;
  }
  if (count == 0) throw Skip(path + " has no symbols");
}

void compare_with_objdump(const Trial& trial, std::uint64_t offset,
                          std::span<const unsigned char, 16> bytes) {
  const auto& program = trial.settings().objdump;
  const auto address = open_elf(plugin_path()).load_segments().address_of(offset).value_or(0);
  const auto output = trial.path_of("objdump");
  const int status = frontend::run_in_child([&]() -> int {
    if (std::freopen(output.c_str(), "w", stdout) == nullptr) return 1;
    execlp(program.c_str(), program.c_str(), "--full-contents", "--section=.text",
           fmt::format("--start-address={:#x}", address).c_str(),
           fmt::format("--stop-address={:#x}", address + bytes.size()).c_str(),
           plugin_path().c_str(), nullptr);
    return 127;
  });
  if (status != 0) throw Error(fmt::format("{} ended with status {}", program, status));
  // Its line has the address, the bytes in groups, and those as text.
  const auto text = kernel::text_of(output);
  TextScanner line(std::string_view(text).substr(
      std::min(text.size(), text.find(fmt::format("{:x} ", address)))));
  line.word();
  std::string shown;
  while (shown.size() < 2 * bytes.size() && !line.done()) shown += line.word();
  trial.expect_equal("the bytes that objdump shows", shown,
                     fmt::format("{:02x}", fmt::join(bytes, "")));
}

}  // namespace perfhost::self_test
