#include "engine/capture/output/function_entries.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "engine/symbols/demangle.hpp"
#include "engine/symbols/elf/debug_locator.hpp"
#include "engine/symbols/elf/elf_symbols.hpp"
#include "os/folder_entry.hpp"
#include "support/printable.hpp"
#include "support/text_scanner.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

class FunctionSearch {
 public:
  FunctionSearch(const Host& host, const kernel::Machine& machine, std::string_view function)
      : machine_(machine), demangler_(host), function_(function) {}

  void look_in_file(const std::string& path) {
    auto file = kernel::open_regular_file(path);
    if (!file) throw Error("option --write-on: cannot read " + printable(path));
    look_in(std::move(file), std::filesystem::canonical(path));
  }

  void look_in_process(int pid) {
    kernel::for_each_mapping(machine_, pid, pid, [&](const kernel::MappingRecord& mapping) {
      if ((mapping.protection & PROT_EXEC) == 0 || !mapping.path.starts_with('/')) return;
      const std::string path(mapping.path);
      auto candidates = kernel::links_to(machine_, mapping);
      candidates.insert(candidates.begin(), kernel::root_of(machine_, pid) + path);
      for (const auto& candidate : candidates) {
        auto file = kernel::open_regular_file(candidate);
        if (file && symbols::has_inode(file, mapping.inode)) return look_in(std::move(file), path);
      }
    });
  }

  std::vector<FunctionEntries> found;

 private:
  void look_in(kernel::FileDescriptor file, const std::string& path) {
    if (!seen_.emplace(file.status().st_dev, file.status().st_ino).second) return;
    symbols::LocatedFiles files{.runtime_path = kernel::path_of_descriptor(file)};
    const auto runtime = files.open_runtime();
    if (!runtime) return;
    symbols::add_debug_files(files, path, {.here = machine_});
    std::set<std::uint64_t> addresses;
    add_addresses(*runtime, addresses);
    if (const auto debug = files.open_debug()) add_addresses(*debug, addresses);
    FunctionEntries entries{std::move(file)};
    const auto segments = runtime->load_segments();
    for (const auto& segment : segments.all()) {
      for (const std::uint64_t address : addresses) {
        if (address - segment.p_vaddr < segment.p_filesz)
          entries.offsets.insert(address - segment.p_vaddr + segment.p_offset);
      }
    }
    if (!entries.offsets.empty()) found.push_back(std::move(entries));
  }

  void add_addresses(const symbols::ElfFile& file, std::set<std::uint64_t>& addresses) {
    for (const std::uint32_t type : {SHT_SYMTAB, SHT_DYNSYM}) {
      const auto list = symbols::symbols_of_type(file, type);
      GElf_Sym symbol;
      for (int index = 0; gelf_getsym(list.symbols, index, &symbol) != nullptr; ++index) {
        const char* name = list.name_of(symbol);
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
            name != nullptr && is_meant(name))
          addresses.insert(symbol.st_value);
      }
    }
  }

  // A compiler's copies, such as "parse.constprop.0", are entered too, but not its cold parts.
  bool is_meant(std::string_view symbol) {
    symbol = symbol.substr(0, symbol.find('@'));
    if (symbol == function_) return true;
    if (symbol.find(function_.substr(function_.find_last_of(":~") + 1)) == symbol.npos ||
        symbol.find(".cold") != symbol.npos)
      return false;
    const auto name = demangler_.demangle(symbol);
    const auto plain = name.substr(0, name.find('.'));
    return plain == function_ || plain.ends_with("::" + function_);
  }

  const kernel::Machine& machine_;
  symbols::Demangler demangler_;
  std::string function_;
  std::set<std::pair<dev_t, ino_t>> seen_;
};

// As the shell would find it.
std::string path_of_program(const std::string& name) {
  const char* folders = name.find('/') == name.npos ? std::getenv("PATH") : nullptr;
  for (TextScanner list(folders != nullptr ? folders : ""); !list.done();) {
    const auto path = std::filesystem::path(list.until(':')) / name;
    if (access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path)) return path;
  }
  return name;
}

}  // namespace

std::vector<FunctionEntries> find_function_entries(const Host& host, const kernel::Machine& machine,
                                                   std::string_view name, const Target& target,
                                                   std::span<const std::string> command) {
  // A function has its colons in pairs.
  const std::size_t colon = name.find(':');
  const bool has_path = colon != name.npos && colon != name.find("::");
  const auto function = has_path ? name.substr(colon + 1) : name;
  if (function.empty() || (!has_path && target.kind == Target::Kind::system))
    throw UsageError("option --write-on: expected PATH:FUNCTION");
  FunctionSearch search(host, machine, function);
  std::string place = "what the processes have loaded";
  if (has_path || target.kind == Target::Kind::workload) {
    place = has_path ? std::string(name.substr(0, colon)) : path_of_program(command.front());
    search.look_in_file(place);
  } else {
    std::set<int> pids;
    for (const auto& thread : target.threads) pids.insert(thread.pid);
    for (const int pid : pids) search.look_in_process(pid);
  }
  if (search.found.empty()) {
    throw Error(fmt::format("option --write-on: there is no function '{}' in {}{}",
                            printable(function), printable(place),
                            has_path ? "" : ". For one in another file, write PATH:FUNCTION"));
  }
  return std::move(search.found);
}

}  // namespace perfhost::capture
