// Keys on the code that was running.
#include <fmt/core.h>

#include <perfhost/sort_key.hpp>

namespace {

std::string_view file_name(const perfhost::File& file) { return file.name; }

char letter_for(std::uint32_t mode) {
  constexpr std::string_view letters = "Hk.Hgu";  // By PERFHOST_MODE.
  return mode < letters.size() ? letters[mode] : '?';
}

// By identity, not by name: overloads, and static functions of one name, keep their own rows.
class SymbolKey {
 public:
  explicit SymbolKey(const perfhost::Profile& profile) : profile_(profile) {}

  std::uint64_t value(const perfhost::Symbol& symbol) const { return symbol.id; }

  perfhost::KeyText describe(std::uint64_t value) const {
    const auto symbol = profile_.symbol(static_cast<std::uint32_t>(value));
    auto text = symbol.unknown ? fmt::format("{:#018x}", symbol.start) : std::string(symbol.name);
    if (symbol.inlined) text += " (inlined)";
    auto label = fmt::format("[{}] {}", letter_for(symbol.mode), text);
    return {std::move(text), std::move(label)};
  }

 private:
  perfhost::Profile profile_;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::sort_key<file_name>("dso", "Shared Object",
                                              "The program, library or kernel module"),
                perfhost::sort_key<SymbolKey>("symbol,sym", "Symbol", "The function"))
