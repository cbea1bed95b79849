#pragma once

#include <elf.h>

#include <map>
#include <string>

namespace perfhost::test {

// What /proc/kcore holds on an x86-64 machine with this memory, by address.
inline std::string kernel_core(const std::map<std::uint64_t, std::string>& memory) {
  const Elf64_Ehdr header{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                          .e_type = ET_CORE,
                          .e_machine = EM_X86_64,
                          .e_version = EV_CURRENT,
                          .e_phoff = sizeof(header),
                          .e_ehsize = sizeof(header),
                          .e_phentsize = sizeof(Elf64_Phdr),
                          .e_phnum = static_cast<Elf64_Half>(memory.size())};
  constexpr std::size_t page = 4096;
  std::string headers(reinterpret_cast<const char*>(&header), sizeof(header));
  std::string content;
  for (const auto& [address, bytes] : memory) {
    const Elf64_Phdr segment{.p_type = PT_LOAD,
                             .p_flags = PF_R | PF_W | PF_X,
                             .p_offset = page + content.size(),
                             .p_vaddr = address,
                             .p_filesz = bytes.size(),
                             .p_memsz = bytes.size(),
                             .p_align = page};
    headers.append(reinterpret_cast<const char*>(&segment), sizeof(segment));
    content += bytes;
  }
  headers.resize(page);
  return headers + content;
}

}  // namespace perfhost::test
