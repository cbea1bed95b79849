#pragma once

#include <map>
#include <mutex>

#include "engine/base/string_store.hpp"
#include "engine/symbols/binary.hpp"
#include "os/helper_program.hpp"

namespace perfhost::symbols {

// Reads "PATH:LINE", which may have a remark after it. Gives nothing for an unknown place.
SourceLine parse_source_line(std::string_view text);

// --addr2line: the source of a file's code, as GNU's or LLVM's program tells it. It answers what
// DebugInfo does. Any thread may ask, and each throws std::runtime_error if the program has ended.
class Addr2line {
 public:
  Addr2line(const std::string& program, const std::string& path);

  const std::vector<SourceFrame>& frames_at(std::uint64_t address);
  std::vector<std::string_view> inlined_calls_at(std::uint64_t address);
  SourceLine call_site(std::uint64_t address, std::size_t call);
  SourceLine line_at(std::uint64_t address);

  // The program does not tell these.
  static std::uint32_t line_of_callee(std::uint64_t /*address*/, std::size_t /*call*/) { return 0; }
  static const SourceStamp* source_stamp(std::uint64_t /*address*/, std::string_view /*path*/) {
    return nullptr;
  }

 private:
  std::vector<SourceFrame> ask(std::uint64_t address);
  std::string next_line();

  std::string failure_;
  kernel::HelperProgram program_;
  std::map<std::uint64_t, std::vector<SourceFrame>> known_;
  StringStore strings_;
  std::mutex mutex_;
};

}  // namespace perfhost::symbols
