#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "engine/symbols/symbol_table.hpp"

namespace perfhost::symbols {

struct SourceStamp;

struct SourceLine {
  std::string_view path;
  std::uint32_t line = 0;
};

struct Function {
  std::uint64_t start = 0;
  std::uint64_t length = 0;
  std::span<const RawSymbol> aliases;
  // If several functions were folded into this one, the names of all. `aliases` has its own.
  std::span<const RawSymbol> folded;
};

// Where one of the functions that are active at an address has got to.
struct SourceFrame {
  std::string_view inlined_function;  // Empty for the function that holds the code.
  SourceLine line;
};

// ARM code is of two kinds, and has data among it.
enum class Content : std::uint8_t { code, thumb, data };

struct ContentMark {
  std::uint64_t address;
  Content content;
};

// The machine code of a function. Its addresses are those that its instructions refer to.
struct Code {
  std::string bytes;
  std::uint64_t address = 0;
  std::string section;
  std::uint16_t machine = 0;  // As in an ELF header.
  bool is_big_endian = false;
  std::vector<ContentMark> marks;  // In order. Each holds until the next.
  std::function<std::optional<Function>(std::uint64_t address)> symbol_at;
  std::string path;  // Of an ELF file that has it at that address, if others can open one.
};

// Says what is missing, and where it was looked for.
struct MissingCode : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Where a binary's names came from, or were looked for.
struct Search {
  std::vector<std::string> used;
  std::vector<std::string> tried;
};

// Threads that ask about different stripes of a binary seldom wait for each other.
constexpr int stripe_bits = 18;

// What this machine can tell of one piece of recorded code. Addresses are those of locations:
// offsets in a file, or the recorded addresses of the kernel. Everything loads on first use, and
// any thread may ask. Strings live as long as the binary, and names are still mangled.
class Binary {
 public:
  Binary() = default;
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;
  virtual ~Binary() = default;

  virtual std::optional<Function> function_at(std::uint64_t address) = 0;
  // For an address that has no such function: the bounds of the one that holds it, with no aliases.
  virtual std::optional<Function> nameless_function_at(std::uint64_t /*address*/) { return {}; }

  // The names of the inlined functions that are active at the address, innermost first.
  virtual std::vector<std::string_view> inlined_calls_at(std::uint64_t /*address*/) { return {}; }
  // Where the inlined call of that number was made.
  virtual SourceLine call_site(std::uint64_t /*address*/, std::size_t /*call*/) { return {}; }
  // The line on which the function of that call is declared, or 0.
  virtual std::uint32_t line_of_callee(std::uint64_t /*address*/, std::size_t /*call*/) {
    return 0;
  }
  virtual SourceLine line_at(std::uint64_t /*address*/) { return {}; }
  // All three at once, innermost first. Empty without a line table.
  virtual std::vector<SourceFrame> frames_at(std::uint64_t /*address*/) { return {}; }
  // Of a file that one of those frames is in. Null if nothing is known of it.
  virtual const SourceStamp* source_stamp(std::uint64_t /*address*/, std::string_view /*path*/) {
    return nullptr;
  }

  // Where the source file that it calls `path` is on this machine.
  virtual std::string_view find_source(std::string_view path) { return path; }

  // Throws MissingCode.
  virtual Code code_of(const Function& /*function*/) { throw MissingCode(why_no_code()); }
  // Empty if there is a file to read code from.
  virtual std::string why_no_code() const { return "the recording does not hold its code"; }

  // Why code that is on this machine was not used, once function_at has been called.
  virtual std::string problem() const { return {}; }
  virtual Search search() const { return {}; }
};

// Looks an address up in a table whose addresses are `bias` higher.
inline std::optional<Function> find_function(const SymbolTable& table, std::uint64_t address,
                                             std::uint64_t bias) {
  const auto aliases = table.aliases_at(address + bias);
  if (aliases.empty()) return std::nullopt;
  const auto& symbol = aliases.front();
  return Function{symbol.start - bias, symbol.size, aliases};
}

}  // namespace perfhost::symbols
