#include "engine/symbols/kernel/module_lines.hpp"

#include <elfutils/libdwfl.h>

#include <filesystem>

namespace perfhost::symbols {
namespace {

// libdw's own search would take any build, and may ask a server.
int find_no_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/,
                       Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                       GElf_Word /*checksum*/, char** /*found*/) {
  return -1;
}

constexpr Dwfl_Callbacks offline_callbacks{.find_debuginfo = find_no_debug_file,
                                           .section_address = dwfl_offline_section_address};

}  // namespace

ModuleLines::ModuleLines(const std::string& path)
    : session_(dwfl_begin(&offline_callbacks), dwfl_end) {
  if (!session_) throw std::bad_alloc();
  module_ = dwfl_report_offline(session_.get(), "", path.c_str(), -1);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  GElf_Addr bias = 0;
  Elf* file = module_ != nullptr ? dwfl_module_getelf(module_, &bias) : nullptr;
  std::size_t names = 0;
  if (file == nullptr || elf_getshdrstrndx(file, &names) != 0) return;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(file, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    if (const char* name = elf_strptr(file, names, header.sh_name))
      section_addresses_.emplace(name, header.sh_addr + bias);
  }
}

SourceLine ModuleLines::line_at(const std::string& section, std::uint64_t offset) {
  const std::scoped_lock lock(mutex_);
  const auto start = section_addresses_.find(section);
  if (start == section_addresses_.end()) return {};
  auto* row = dwfl_module_getsrc(module_, start->second + offset);
  int line = 0;
  const char* path = dwfl_lineinfo(row, nullptr, &line, nullptr, nullptr, nullptr);
  if (path == nullptr) return {};
  const auto [whole, is_new] = whole_paths_.try_emplace(path);
  if (is_new) {
    const char* folder = dwfl_line_comp_dir(row);
    whole->second = std::filesystem::path(folder != nullptr ? folder : "") / path;
  }
  return {whole->second, static_cast<std::uint32_t>(line)};
}

}  // namespace perfhost::symbols
