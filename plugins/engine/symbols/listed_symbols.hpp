#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/base/lazy.hpp"
#include "engine/base/string_store.hpp"
#include "engine/symbols/binary.hpp"
#include "engine/symbols/jit/code_pieces.hpp"

namespace perfhost::symbols {

// Names and lines from a list of ranges, such as a symbol source gives. It is made on first use.
class ListedSymbols final : public Binary {
 public:
  class Content {
   public:
    void add_function(std::uint64_t start, std::uint64_t length, std::string_view name);
    void add_line(std::uint64_t start, std::uint64_t length, SourceLine line);
    bool empty() const { return functions_.empty(); }

    std::string path;     // Where the list was looked for.
    std::string problem;  // Why it was not used.
    // Where functions overlap, the later counts, unless both were there while samples were taken.
    bool overlaps_are_in_doubt = false;

   private:
    friend ListedSymbols;

    std::vector<RawSymbol> functions_;
    std::vector<SourceLine> lines_;
    CodePieces function_pieces_;
    CodePieces line_pieces_;
    StringStore strings_;
  };

  explicit ListedSymbols(std::function<void(Content&)> fill);

  std::optional<Function> function_at(std::uint64_t address) override;
  SourceLine line_at(std::uint64_t address) override;
  std::string problem() const override { return content_.get().problem; }
  Search search() const override;

 private:
  Lazy<Content> content_;
};

}  // namespace perfhost::symbols
