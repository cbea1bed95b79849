#pragma once

#include "symbols/binary.hpp"
#include "symbols/code_pieces.hpp"
#include "symbols/jit_file.hpp"
#include "symbols/lazy.hpp"

namespace perfhost::symbols {

std::string perf_map_path(std::int32_t pid);

// Whether a mapping of this path is of memory alone, where a JIT puts its code.
bool is_anonymous(std::string_view path);

// The lines "START SIZE NAME" in which a JIT names its code. They carry no times, so where two
// overlap the later one counts.
class PerfMap final : public Binary {
 public:
  explicit PerfMap(JitFile file);

  std::optional<Function> function_at(std::uint64_t address) override;
  std::string problem() const override;
  Search search() const override;

 private:
  struct Content {
    std::vector<RawSymbol> symbols;
    StringStore names;
    CodePieces pieces;
  };

  static Content parse(std::string_view text);

  JitFile file_;
  Lazy<Content> content_;
};

}  // namespace perfhost::symbols
