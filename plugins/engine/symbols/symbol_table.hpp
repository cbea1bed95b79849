#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/string_store.hpp"

namespace perfhost::symbols {

enum class Binding : std::uint8_t { weak, local, global };

struct RawSymbol {
  std::uint64_t start = 0;
  const char* name = "";
  std::uint32_t size = 0;  // For a symbol without one, the farthest that it may reach.
  Binding binding = Binding::local;
  bool has_size = true;
  bool is_local_label = false;   // It marks a place in assembly, which may be inside a function.
  bool is_size_guessed = false;  // Set by seal().
};

// Finds the symbol at an address.
class SymbolTable {
 public:
  // The name must outlive the table, or come from keep().
  void add(const RawSymbol& symbol) { symbols_.push_back(symbol); }
  const char* keep(std::string_view name) { return kept_names_.keep(name).data(); }
  void reserve(std::size_t count) { symbols_.reserve(count); }

  // Call once, after the last add.
  void seal();

  // All the names of the symbol that covers the address, or none.
  std::span<const RawSymbol> aliases_at(std::uint64_t address) const;
  // Searches the whole table. 0 if it has no such name.
  std::uint64_t start_of(std::string_view name) const;

 private:
  void drop_inner_labels();

  std::vector<RawSymbol> symbols_;
  StringStore kept_names_;
};

}  // namespace perfhost::symbols
