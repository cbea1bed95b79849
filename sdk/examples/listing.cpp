// A symbol source:  perfhost --plugin ./listing.so report
// It names a stripped program from the list beside it:  nm -S app >app.nm && strip app
#include <link.h>

#include <fstream>
#include <perfhost/symbol_source.hpp>
#include <sstream>

namespace {

std::vector<ElfW(Phdr)> code_segments(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  ElfW(Ehdr) header{};
  file.read(reinterpret_cast<char*>(&header), sizeof(header));
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  std::vector<ElfW(Phdr)> segments;
  for (ElfW(Phdr) each{}; header.e_phnum-- != 0;) {
    if (!file.read(reinterpret_cast<char*>(&each), sizeof(each))) break;
    if (each.p_type == PT_LOAD && (each.p_flags & PF_X) != 0) segments.push_back(each);
  }
  return segments;
}

void list_symbols(const perfhost::MappedFile& file, const perfhost::SymbolList& list) {
  std::ifstream lines(file.path + ".nm");
  if (!lines) return;
  const auto segments = code_segments(file.path);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    std::uint64_t address = 0;
    std::uint64_t length = 0;
    char type = 0;
    std::string name;
    if (!std::getline(fields >> std::hex >> address >> length >> type >> std::ws, name)) continue;
    // nm gives addresses, and the host takes offsets in the file.
    for (const auto& segment : segments) {
      if (address - segment.p_vaddr < segment.p_filesz)
        list.add_function(address - segment.p_vaddr + segment.p_offset, length, name);
    }
  }
}

}  // namespace

PERFHOST_PLUGIN(perfhost::symbol_source<list_symbols>("listing", "The names in PROGRAM.nm",
                                                      "program,library"))
