#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::symbols {

enum class Binding : std::uint8_t { weak, local, global };

struct RawSymbol {
  std::uint64_t start = 0;
  std::uint64_t end = 0;  // For a symbol without a size, the farthest that it may reach.
  std::string_view name;
  Binding binding = Binding::local;
  bool has_size = true;
};

// Finds the symbol at an address. Names are demangled only when asked for.
class SymbolTable {
 public:
  // The name must outlive the table, or come from keep().
  void add(const RawSymbol& symbol) { symbols_.push_back(symbol); }
  std::string_view keep(std::string name) { return kept_names_.emplace_back(std::move(name)); }
  void reserve(std::size_t count) { symbols_.reserve(count); }

  // Call once, after the last add.
  void seal();

  // All the names of the symbol that covers the address, or none.
  std::span<const RawSymbol> aliases_at(std::uint64_t address) const;

 private:
  std::vector<RawSymbol> symbols_;
  std::deque<std::string> kept_names_;
};

// Chooses among aliases as perf does, so that both tools name a function alike.
std::string preferred_name(std::span<const RawSymbol> aliases);

}  // namespace perfhost::symbols
