#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/symbol_table.hpp"

namespace perfhost::symbols {

struct SourceLine {
  std::string_view path;
  std::uint32_t line = 0;
};

struct Function {
  std::uint64_t start = 0;
  std::uint64_t length = 0;
  std::span<const RawSymbol> aliases;
};

// What this machine can tell of one piece of recorded code. Addresses are those of locations:
// offsets in a file, or the recorded addresses of the kernel. Everything loads on first use, and
// any thread may ask. Strings live as long as the binary.
class Binary {
 public:
  Binary() = default;
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;
  virtual ~Binary() = default;

  virtual std::optional<Function> function_at(std::uint64_t address) = 0;

  // The names of the inlined functions that are active at the address, innermost first.
  virtual std::vector<std::string_view> inlined_calls_at(std::uint64_t /*address*/) { return {}; }
  // Where the inlined call of that number was made.
  virtual SourceLine call_site(std::uint64_t /*address*/, std::size_t /*call*/) { return {}; }
  virtual SourceLine line_at(std::uint64_t /*address*/) { return {}; }

  // Why code that is on this machine was not used, once function_at has been called.
  virtual std::string problem() const { return {}; }
};

// Looks an address up in a table whose addresses are `bias` higher.
inline std::optional<Function> find_function(const SymbolTable& table, std::uint64_t address,
                                             std::uint64_t bias) {
  const auto aliases = table.aliases_at(address + bias);
  if (aliases.empty()) return std::nullopt;
  const auto& symbol = aliases.front();
  return Function{symbol.start - bias, symbol.size, aliases};
}

}  // namespace perfhost::symbols
