#include "engine/symbols/symbol_table.hpp"

#include <algorithm>

namespace perfhost::symbols {

void SymbolTable::drop_inner_labels() {
  std::uint64_t covered_end = 0;
  auto kept = symbols_.begin();
  for (const auto& symbol : symbols_) {
    if (symbol.has_size) covered_end = std::max(covered_end, symbol.start + symbol.size);
    if (!symbol.is_local_label || symbol.start >= covered_end) *kept++ = symbol;
  }
  symbols_.erase(kept, symbols_.end());
}

void SymbolTable::seal() {
  if (!std::ranges::is_sorted(symbols_, {}, &RawSymbol::start)) {
    std::ranges::stable_sort(symbols_, {}, &RawSymbol::start);
  }
  drop_inner_labels();
  for (auto first = symbols_.begin(); first != symbols_.end();) {
    const auto next = std::find_if(
        first, symbols_.end(), [&](const RawSymbol& each) { return each.start != first->start; });
    const std::span aliases(first, next);
    std::uint32_t size = 0;
    for (const auto& alias : aliases) size = std::max(size, alias.has_size ? alias.size : 0);
    const bool is_guessed = size == 0;
    if (is_guessed) {
      // The last of several labels at one address owns the code up to the next symbol.
      aliases.back().has_size = true;
      size = aliases.back().size;
      if (next != symbols_.end() && next->start - first->start < size) {
        size = static_cast<std::uint32_t>(next->start - first->start);
      }
    }
    for (auto& alias : aliases) {
      alias.size = size;
      alias.is_size_guessed = is_guessed;
    }
    first = next;
  }
}

std::span<const RawSymbol> SymbolTable::aliases_at(std::uint64_t address) const {
  // A symbol may sit inside a larger one, so look a little further back than the nearest.
  constexpr int most_nested = 8;
  auto after = std::ranges::upper_bound(symbols_, address, {}, &RawSymbol::start);
  for (int tries = 0; tries < most_nested && after != symbols_.begin(); ++tries) {
    auto first = std::prev(after);
    while (first != symbols_.begin() && std::prev(first)->start == first->start) --first;
    if (address - first->start < first->size) return {first, after};
    after = first;
  }
  return {};
}

std::uint64_t SymbolTable::start_of(std::string_view name) const {
  const auto found =
      std::ranges::find_if(symbols_, [&](const RawSymbol& each) { return each.name == name; });
  return found != symbols_.end() ? found->start : 0;
}

}  // namespace perfhost::symbols
