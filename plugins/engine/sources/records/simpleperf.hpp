// Android's simpleperf writes perf.data, with features of its own.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "engine/perfdata/input.hpp"
#include "engine/perfdata/metadata.hpp"
#include "engine/symbols/listed_symbols.hpp"

namespace perfhost::sources {

// The symbol tables of the files that were sampled.
class SimpleperfSymbols {
 public:
  // Throws MalformedData.
  SimpleperfSymbols(const perfdata::Input& input, const perfdata::Metadata& metadata);
  SimpleperfSymbols(std::string_view first_form,
                    std::string_view second_form);  // The two features.

  // Null if that file has none.
  std::unique_ptr<symbols::Binary> find(std::string_view path) const;

 private:
  struct Symbol {
    std::uint64_t address;
    std::uint32_t length;
    std::string name;
  };
  struct Table {
    std::uint64_t bias = 0;  // Added to a location's address, gives a symbol's.
    std::vector<Symbol> symbols;
  };

  void read_first_form(kernel::ByteReader entry);
  void read_second_form(std::string_view message);

  std::map<std::string, std::shared_ptr<const Table>, std::less<>> tables_;
};

}  // namespace perfhost::sources
