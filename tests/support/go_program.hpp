// Writes an ELF file with a Go table in any format, from the runtime's description of it.
#pragma once

#include <elf.h>

#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::test {

// It has one function, "main.hot", of 32 bytes. Its first half is on line 10 of "/m.go". The second
// has a frame of 24 bytes, and is line 3 of "main.inner", which the first half calls.
class GoProgram {
 public:
  static constexpr std::uint64_t base = 0x400000;
  static constexpr std::uint64_t entry = base + 0x80;

  // `release` is the second number of Go's version.
  explicit GoProgram(int release) : release_(release) {
    using namespace std::string_view_literals;
    const Elf64_Ehdr header{.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                            .e_phoff = sizeof(Elf64_Ehdr),
                            .e_phnum = 1};
    const Elf64_Phdr segment{.p_type = PT_LOAD, .p_flags = PF_W, .p_vaddr = base, .p_filesz = size};
    bytes_.replace(0, sizeof(header), reinterpret_cast<const char*>(&header), sizeof(header));
    bytes_.replace(sizeof(header), sizeof(segment), reinterpret_cast<const char*>(&segment),
                   sizeof(segment));
    put(names, "main.hot\0main.inner\0"sv);
    put(paths, "/m.go\0"sv);
    // The tables of the stack pointer, the file, the line and the inlined call.
    put(values, "\0\x02\x10\x30\x10\0\x02\x20\0\x16\x10\x0d\x10\0\0\x10\x02\x10\0"sv);
    write_header();
    write_function();
    write_module();
  }

  const std::string& bytes() const { return bytes_; }

 private:
  // Where each part is.
  static constexpr std::uint64_t table = 0xa0, names = 0xe8, files = 0x100, paths = 0x104,
                                 values = 0x10c, functions = 0x120, tree = 0x1a0, parts = 0x1c0,
                                 module = 0x1d8, size = 0x348;

  void put(std::uint64_t at, std::string_view text) { bytes_.replace(at, text.size(), text); }

  // Returns where they end.
  std::uint64_t put(std::uint64_t at, int width, const std::vector<std::uint64_t>& numbers) {
    for (const std::uint64_t number : numbers) {
      for (int index = 0; index < width; ++index)
        bytes_.at(at++) = static_cast<char>(number >> 8 * index);
    }
    return at;
  }

  void write_header() {
    put(table, 4,
        {release_ < 18   ? 0xfffffffa
         : release_ < 20 ? 0xfffffff0
                         : 0xfffffff1,
         0x08010000});
    auto at = put(table + 8, 8, {1, 1});
    if (release_ >= 18) at = put(at, 8, {release_ < 26 ? entry : 0});
    put(at, 8, {names - table, files - table, paths - table, values - table, functions - table});
  }

  void write_function() {
    const bool has_addresses = release_ < 18;
    const int width = has_addresses ? 8 : 4;
    const std::uint64_t start = has_addresses ? entry : 0;
    put(functions, width, {start, 24, start + 48});
    auto at = put(put(functions + 24, width, {start}), 4, {0, 0, 0, 1, 6, 9, 3, 0});
    if (release_ >= 20) at = put(at, 4, {9});
    at = put(put(at, 1, {0, release_ >= 17 ? 2U : 0U, 0, 4}), 4, {0, 0, 14});
    if (has_addresses) put(at, 8, {0, 0, 0, base + tree});
    if (!has_addresses) put(at, 4, {UINT32_MAX, UINT32_MAX, UINT32_MAX, 0});
    if (release_ < 20) put(tree, 4, {0xffff, 0, 10, 9, 4});
    if (release_ >= 20) put(tree, 4, {0, 9, 4, 2});
  }

  void write_module() {
    put(module, 8, {base + table, base + names, files - names, files - names});
    put(module + 22 * sizeof(std::uint64_t), 8, {entry});
    auto at = put(module + (release_ < 20 ? 38 : 40) * sizeof(std::uint64_t), 8, {base + tree});
    if (release_ >= 26) at = put(at, 8, {base + parts});
    put(at, 8, {base + parts, 1, 1});
    put(parts, 8, {0, 48, entry});
  }

  int release_;
  std::string bytes_ = std::string(size, '\0');
};

}  // namespace perfhost::test
