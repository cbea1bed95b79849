#include "symbols/elf_binary.hpp"

#include "symbols/debug_info.hpp"
#include "symbols/elf_symbols.hpp"

namespace perfhost::symbols {

ElfBinary::ElfBinary(RecordedFile recorded, const Origin& origin)
    : files_([recorded = std::move(recorded), &origin] { return locate(recorded, origin); }),
      segments_([this] {
        const auto runtime = files().open_runtime();
        return runtime ? runtime->load_segments() : LoadSegments();
      }),
      symbols_([this] { return load_symbols(); }),
      debug_info_([this] { return load_debug_info(); }) {}

ElfBinary::~ElfBinary() = default;

ElfBinary::Symbols ElfBinary::load_symbols() const {
  Symbols symbols{files().open_runtime(), files().open_debug()};
  if (!symbols.runtime) return symbols;
  add_plt_symbols(*symbols.runtime, symbols.table);
  if (!symbols.debug || !add_elf_symbols(*symbols.debug, SHT_SYMTAB, symbols.table)) {
    add_elf_symbols(*symbols.runtime, SHT_SYMTAB, symbols.table);
  }
  add_elf_symbols(*symbols.runtime, SHT_DYNSYM, symbols.table);
  symbols.table.seal();
  return symbols;
}

std::unique_ptr<DebugInfo> ElfBinary::load_debug_info() const {
  auto file = files().debug_path.empty() ? files().open_runtime() : files().open_debug();
  return file && file->has_dwarf() ? std::make_unique<DebugInfo>(std::move(*file)) : nullptr;
}

std::optional<Function> ElfBinary::function_at(std::uint64_t offset) {
  const auto address = segments_.get().address_of(offset);
  if (!address) return std::nullopt;
  return find_function(symbols_.get().table, offset, *address - offset);
}

template <typename Query>
auto ElfBinary::ask_debug_info(std::uint64_t offset, Query query) {
  using Answer = std::invoke_result_t<Query, DebugInfo&, std::uint64_t>;
  const auto address = segments_.get().address_of(offset);
  if (!address || !debug_info_.get()) return Answer();
  const std::scoped_lock lock(debug_info_mutex_);
  return std::invoke(query, *debug_info_.get(), *address);
}

std::vector<std::string_view> ElfBinary::inlined_calls_at(std::uint64_t offset) {
  return ask_debug_info(offset, &DebugInfo::inlined_calls_at);
}

SourceLine ElfBinary::call_site(std::uint64_t offset, std::size_t call) {
  return ask_debug_info(offset, [&](DebugInfo& info, std::uint64_t address) {
    return info.call_site(address, call);
  });
}

SourceLine ElfBinary::line_at(std::uint64_t offset) {
  return ask_debug_info(offset, &DebugInfo::line_at);
}

}  // namespace perfhost::symbols
