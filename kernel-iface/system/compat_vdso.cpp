#include "system/compat_vdso.hpp"

#include <elf.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <string>

#include "os/file_descriptor.hpp"
#include "system/machine.hpp"

namespace perfhost::kernel {
namespace {

using namespace std::string_view_literals;

// It finds its vdso in the auxiliary vector, and writes it out up to the end of the section
// headers.
constexpr auto copying_code =
    "\x58\x8d\x64\x84\x04"              // pop eax; lea esp, [esp + 4 * eax + 4]
    "\x58\x85\xc0\x75\xfb"              // 1: pop eax; test eax, eax; jnz 1b
    "\x58\x59\x85\xc0\x74\x17"          // 2: pop eax; pop ecx; test eax, eax; jz 3f
    "\x83\xf8\x21\x75\xf5"              // cmp eax, AT_SYSINFO_EHDR; jne 2b
    "\x0f\xb7\x51\x30\x6b\xd2\x28"      // movzx edx, word [ecx + e_shnum]; imul edx, edx, 40
    "\x03\x51\x20"                      // add edx, [ecx + e_shoff]
    "\x6a\x04\x58\x6a\x01\x5b\xcd\x80"  // write(1, ecx, edx)
    "\x6a\x01\x58\x31\xdb\xcd\x80"sv;   // 3: exit(0)

std::string copying_program() {
  constexpr Elf32_Addr base = 0x400000;
  struct {
    Elf32_Ehdr header;
    Elf32_Phdr segment;
  } start{{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
           .e_type = ET_EXEC,
           .e_machine = EM_386,
           .e_version = EV_CURRENT,
           .e_entry = base + sizeof(start),
           .e_phoff = sizeof(Elf32_Ehdr),
           .e_ehsize = sizeof(Elf32_Ehdr),
           .e_phentsize = sizeof(Elf32_Phdr),
           .e_phnum = 1},
          {.p_type = PT_LOAD,
           .p_vaddr = base,
           .p_filesz = sizeof(start) + copying_code.size(),
           .p_memsz = sizeof(start) + copying_code.size(),
           .p_flags = PF_R | PF_X}};
  return std::string(reinterpret_cast<const char*>(&start), sizeof(start)).append(copying_code);
}

std::string path_of(const FileDescriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.get());
}

std::string copy_vdso() {
  const FileDescriptor program(memfd_create("perfhost-vdso32", MFD_CLOEXEC));
  const FileDescriptor copy(memfd_create("vdso32", MFD_CLOEXEC));
  if (Machine::architecture() != "x86_64" || !program || !copy) return {};
  program.write(copying_program());

  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, copy.get(), STDOUT_FILENO);
  std::string path = path_of(program);
  const std::array<char*, 2> arguments = {path.data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawn(&child, path.c_str(), &actions, nullptr, arguments.data(), &arguments[1]);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return {};
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return read_file(path_of(copy)).value_or("");
}

}  // namespace

std::string_view compat_vdso() {
  static const std::string image = copy_vdso();
  return image;
}

}  // namespace perfhost::kernel
