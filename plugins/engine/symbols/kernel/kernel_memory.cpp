#include "engine/symbols/kernel/kernel_memory.hpp"

#include <algorithm>

namespace perfhost::symbols {
namespace {

std::string path_of(const kernel::Machine& machine) { return machine.proc_root + "/kcore"; }

// libelf would map or read the whole file, which is as large as the address space.
template <typename Header>
std::optional<Header> read_header(const kernel::FileDescriptor& file, std::uint64_t offset) {
  Header header;
  const std::span bytes(reinterpret_cast<char*>(&header), sizeof(header));
  return file && file.read_at(bytes, offset) == bytes.size() ? std::optional(header) : std::nullopt;
}

}  // namespace

KernelMemory KernelMemory::open(const kernel::Machine& machine) {
  KernelMemory memory{kernel::open_regular_file(path_of(machine))};
  memory.header = read_header<ElfW(Ehdr)>(memory.file, 0).value_or(memory.header);
  for (std::size_t index = 0; index < memory.header.e_phnum; ++index) {
    const auto segment =
        read_header<ElfW(Phdr)>(memory.file, memory.header.e_phoff + index * sizeof(ElfW(Phdr)));
    if (!segment) break;
    if (segment->p_type == PT_LOAD) memory.segments.push_back(*segment);
  }
  return memory;
}

std::string why_no_kernel_memory(const kernel::Machine& machine) {
  const auto path = path_of(machine);
  return kernel::open_regular_file(path) ? "" : path + " cannot be read";
}

Code read_running_code(const kernel::Machine& machine, const Kallsyms& symbols,
                       std::uint64_t address, std::uint64_t length) {
  const auto [file, header, segments] = KernelMemory::open(machine);
  for (const auto& segment : segments) {
    const std::uint64_t offset = address - segment.p_vaddr;
    if (offset >= segment.p_filesz) continue;
    std::string bytes(std::min<std::uint64_t>(length, segment.p_filesz - offset), '\0');
    bytes.resize(file.read_at(bytes, segment.p_offset + offset));
    if (bytes.empty()) break;
    return {
        .bytes = std::move(bytes),
        .address = address,
        .section = ".text",
        .machine = header.e_machine,
        .is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB && header.e_machine != EM_AARCH64,
        .symbol_at = [&](std::uint64_t target) { return symbols.function_in_any(target); }};
  }
  throw MissingCode(path_of(machine) + " does not hold its code");
}

}  // namespace perfhost::symbols
