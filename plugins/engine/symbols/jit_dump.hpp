#pragma once

#include "symbols/binary.hpp"
#include "symbols/code_pieces.hpp"
#include "symbols/jit_file.hpp"
#include "symbols/jit_records.hpp"

namespace perfhost::symbols {

// A jitdump file, in either byte order, as far as it is whole. A JIT uses addresses again, so the
// addresses of this binary are its own: each function that was loaded has a range to itself.
class JitDump final : public Binary {
 public:
  // Without `shares_clock`, its times mean nothing to the recording and the last code counts.
  // `stored` stands in for the file if it is not empty.
  JitDump(JitFile file, std::string_view stored, bool shares_clock);

  const JitFile& file() const { return file_; }

  static bool is_named_so(std::string_view path);

  // How much of it had happened by then.
  std::size_t epoch_at(std::uint64_t time) const;
  // From an address in the process to one of ours.
  std::optional<std::uint64_t> translate(std::uint64_t address, std::size_t epoch) const;

  std::optional<Function> function_at(std::uint64_t address) override;
  SourceLine line_at(std::uint64_t address) override;
  std::string problem() const override { return problem_; }
  Search search() const override;

 private:
  struct Code {
    RawSymbol symbol;
    std::vector<JitLine> lines;
  };

  void keep(JitCode code);
  const Code* code_at(std::uint64_t address) const;

  JitFile file_;
  bool shares_clock_;
  std::vector<Code> codes_;
  std::vector<JitPlacement> placements_;  // In time order.
  CodePieces pieces_;
  StringStore strings_;
  std::string problem_;
};

}  // namespace perfhost::symbols
