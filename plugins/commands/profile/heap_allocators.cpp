#include "heap_allocators.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <perfhost/plugin.hpp>
#include <ranges>
#include <set>

#include "engine/symbols/elf/elf_file.hpp"
#include "system/processes.hpp"

namespace perfhost::profiling {
namespace {

using symbols::ElfFile;

constexpr auto known_functions = std::to_array<AllocatorFunction>({
    {.name = "malloc", .size = 0},
    {.name = "free", .freed = 0},
    {.name = "calloc", .size = 1, .count = 0},
    {.name = "realloc", .size = 1, .freed = 0},
    {.name = "memalign", .size = 1},
    {.name = "aligned_alloc", .size = 1},
    {.name = "posix_memalign", .size = 2, .returns_address = false},
    {.name = "valloc", .size = 0},
    {.name = "pvalloc", .size = 0},
});

void add_functions(const ElfFile& elf, const symbols::ElfSection& table, Allocator& allocator) {
  Elf_Data* data = table.data();
  GElf_Sym symbol;
  for (int index = 0; data != nullptr && gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    const char* name = elf_strptr(elf.get(), table.header.sh_link, symbol.st_name);
    if (name == nullptr || GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
        symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= elf.sections().size())
      continue;
    const auto* known =
        std::ranges::find(known_functions, std::string_view(name), &AllocatorFunction::name);
    if (known == known_functions.end()) continue;
    const auto& section = elf.sections()[symbol.st_shndx].header;
    allocator.functions.emplace(symbol.st_value - section.sh_addr + section.sh_offset, *known);
  }
}

std::optional<Allocator> allocator_in(const std::string& path) {
  Allocator allocator{kernel::open_regular_file(path)};
  const auto elf = allocator.file ? ElfFile::open(allocator.file) : std::nullopt;
  if (!elf || elf->header().e_ident[EI_CLASS] != ELFCLASS64) return std::nullopt;
  for (const auto& section : elf->sections()) {
    if (section.header.sh_type == SHT_SYMTAB || section.header.sh_type == SHT_DYNSYM)
      add_functions(*elf, section, allocator);
  }
  if (std::ranges::none_of(allocator.functions,
                           [](const auto& each) { return each.second.name == "malloc"; }))
    return std::nullopt;
  return allocator;
}

// As execvp finds it.
std::string program_of(const std::string& command) {
  const char* folders = std::getenv("PATH");
  if (command.find('/') != std::string::npos || folders == nullptr) return command;
  for (const auto folder : std::views::split(std::string_view(folders), ':')) {
    auto path = (folder.empty() ? "." : std::string(folder.begin(), folder.end())) + '/' + command;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

}  // namespace

std::vector<Allocator> allocators_of_processes(const kernel::Machine& machine,
                                               std::span<const int> pids) {
  std::vector<Allocator> allocators;
  std::set<std::pair<dev_t, ino_t>> seen;
  const auto look_at = [&](const kernel::MappingRecord& mapping) {
    if ((mapping.protection & PROT_EXEC) == 0 || !mapping.path.starts_with('/')) return;
    auto paths = kernel::links_to(machine, mapping);
    paths.push_back(kernel::root_of(machine, mapping.pid) + std::string(mapping.path));
    for (const auto& path : paths) {
      struct stat status{};
      if (stat(path.c_str(), &status) != 0 || status.st_ino != mapping.inode.number) continue;
      if (!seen.emplace(status.st_dev, status.st_ino).second) return;
      if (auto allocator = allocator_in(path)) allocators.push_back(std::move(*allocator));
      return;
    }
  };
  for (const int pid : pids) {
    if (!kernel::exists(machine, pid)) throw Error(fmt::format("there is no process {}", pid));
    kernel::for_each_mapping(machine, pid, pid, look_at);
  }
  if (allocators.empty())
    throw Error("--heap found no 64-bit file with the symbol malloc in the process");
  return allocators;
}

std::vector<Allocator> allocators_beyond_preloading(const std::string& command) {
  const auto program = program_of(command);
  const auto elf = ElfFile::open(program);
  if (!elf) return {};  // It is a script, or cannot be run.
  if (elf->header().e_ident[EI_CLASS] != ELFCLASS64)
    throw Error("--heap needs a 64-bit program, which " + program + " is not");

  const auto* section = elf->section(".interp");
  const std::string loader(
      section != nullptr ? section->bytes().substr(0, section->bytes().find('\0')) : "");
  auto allocator = allocator_in(program);
  if (!allocator && loader.find("ld-musl") != std::string::npos) allocator = allocator_in(loader);
  if (!allocator && loader.empty())
    throw Error(program + " is static and has no symbol malloc, so --heap cannot follow it");
  std::vector<Allocator> allocators;
  if (allocator) allocators.push_back(std::move(*allocator));
  return allocators;
}

bool has_allocator_library(const std::string& command) {
  const auto is_allocator = [](std::string_view name) { return name.find("alloc") != name.npos; };
  if (const char* preloaded = std::getenv("LD_PRELOAD"); preloaded && is_allocator(preloaded))
    return true;
  const auto elf = ElfFile::open(program_of(command));
  const auto* section = elf ? elf->section(".dynamic") : nullptr;
  Elf_Data* data = section != nullptr ? section->data() : nullptr;
  GElf_Dyn entry;
  for (int index = 0; elf && data != nullptr && gelf_getdyn(data, index, &entry) != nullptr;
       ++index) {
    if (entry.d_tag != DT_NEEDED) continue;
    const char* name = elf_strptr(elf->get(), section->header.sh_link, entry.d_un.d_val);
    if (name != nullptr && is_allocator(name)) return true;
  }
  return false;
}

}  // namespace perfhost::profiling
