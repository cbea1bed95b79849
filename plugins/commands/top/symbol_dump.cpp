#include "symbol_dump.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "support/printable.hpp"

namespace perfhost {

std::string describe_symbols(query::Recording& recording) {
  auto& names = recording.names();
  names.name_all();
  using Function = std::tuple<std::uint64_t, std::uint64_t, std::string_view>;
  std::map<std::string_view, std::set<Function>> by_file;
  for (std::uint32_t id = 0; id < names.symbol_count(); ++id) {
    const auto& symbol = names.symbol(SymbolId(id));
    if (symbol.is_unknown || symbol.is_inlined) continue;
    by_file[recording.catalog().files[symbol.file].path].emplace(symbol.start, symbol.length,
                                                                 symbol.name);
  }
  std::string text;
  for (const auto& [path, functions] : by_file) {
    text += fmt::format("dso: {}\n", printable(path));
    for (const auto& [start, length, name] : functions)
      text += fmt::format(" {:x}-{:x} {}\n", start, start + length, printable(name));
  }
  return text;
}

}  // namespace perfhost
