// Keys on the code that was running.
#include "code_text.hpp"

namespace {

std::string_view file_name(const perfhost::File& file) { return file.name; }

// By identity, not by name: overloads, and static functions of one name, keep their own rows.
class SymbolKey {
 public:
  explicit SymbolKey(const perfhost::Profile& profile) : profile_(profile) {}

  std::uint64_t value(const perfhost::Symbol& symbol) const { return symbol.id; }

  perfhost::KeyText describe(std::uint64_t value) const {
    return perfhost::keys::describe_symbol(profile_.symbol(static_cast<std::uint32_t>(value)));
  }

 private:
  perfhost::Profile profile_;
};

class SymbolNameKey {
 public:
  explicit SymbolNameKey(const perfhost::Profile& /*profile*/) {}

  std::uint64_t value(const perfhost::Symbol& symbol) {
    auto text = perfhost::keys::describe_symbol(symbol);
    const std::uint64_t number = labels_.value(text.label);
    if (number == texts_.size()) texts_.push_back(std::move(text.text));
    return number;
  }

  perfhost::KeyText describe(std::uint64_t value) const {
    return {texts_.at(value), labels_.text(value)};
  }

 private:
  perfhost::StringValues labels_;
  std::vector<std::string> texts_;
};

template <typename Subject, std::uint64_t Subject::* Size>
struct SizeKey {
  static constexpr auto column_type = PERFHOST_COLUMN_UNSIGNED;

  explicit SizeKey(const perfhost::Profile& /*profile*/) {}
  std::uint64_t value(const Subject& subject) const { return subject.*Size; }
  perfhost::KeyText describe(std::uint64_t value) const {
    return {{}, value == 0 ? "unknown" : ""};
  }
};

using SymbolSizeKey = SizeKey<perfhost::Symbol, &perfhost::Symbol::length>;
using FileSizeKey = SizeKey<perfhost::File, &perfhost::File::mapped_size>;

}  // namespace

PERFHOST_PLUGIN(concurrent(perfhost::sort_key<file_name>("dso", "Shared Object",
                                                         "The program, library or kernel module")),
                concurrent(perfhost::sort_key<SymbolKey>("symbol,sym", "Symbol", "The function")),
                perfhost::sort_key<SymbolNameKey>("symbol_name", "Symbol",
                                                  "The function's name, which overloads share"),
                concurrent(perfhost::sort_key<SymbolSizeKey>("symbol_size", "Symbol size",
                                                             "The function's size in bytes")),
                concurrent(perfhost::sort_key<FileSizeKey>("dso_size", "DSO size",
                                                           "The size of the code's mapping")))
