#pragma once

#include "engine/symbols/binary.hpp"
#include "engine/symbols/jit/code_pieces.hpp"
#include "engine/symbols/jit/jit_file.hpp"
#include "engine/base/lazy.hpp"

namespace perfhost::symbols {

std::string perf_map_path(std::int32_t pid);

// Whether a mapping of this path is of memory alone, where a JIT puts its code.
bool is_anonymous(std::string_view path);
// The same, or a file in memory that is not known to be a program or a library.
bool may_hold_jit_code(const kernel::MappingRecord& mapping);

// The lines "START SIZE NAME" in which a JIT names its code. Others are passed over.
void for_each_perf_map_line(std::string_view text,
                            const std::function<void(std::uint64_t start, std::uint32_t size,
                                                     std::string_view name)>& visit);
// Those lines alone, as they are. A link at the path of a perf map could lead to any file.
std::string only_perf_map_lines(std::string_view text);

// A perf map as it is when the recording is read. Its lines carry no times.
class PerfMap final : public Binary {
 public:
  struct Source {
    JitFile file;
    // Where lines overlap, the later counts, unless both were written while samples were taken.
    bool was_written_meanwhile = false;
    std::string first_line;  // If the recorder saw one, a file without it is another process's.
  };
  explicit PerfMap(std::function<Source()> locate);

  std::optional<Function> function_at(std::uint64_t address) override;
  std::string problem() const override;
  Search search() const override;

 private:
  struct Content {
    Source source;
    std::vector<RawSymbol> symbols;
    StringStore names;
    CodePieces pieces;
  };

  static Content load(Source source);

  Lazy<Content> content_;
};

}  // namespace perfhost::symbols
