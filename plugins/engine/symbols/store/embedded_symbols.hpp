#pragma once

#include <map>

#include "engine/symbols/binary.hpp"

namespace perfhost::embedded {

// All that a reader asks about one address.
struct Place {
  std::uint64_t address = 0;
  symbols::RawSymbol function;               // Its size is 0 if there is none.
  std::vector<symbols::SourceFrame> frames;  // The last is the function's own.
  std::string_view rule;                     // For unwinding, as encode_rule gives it.
  // The bounds of a function without a name. The length is 0 if there is none.
  std::uint32_t nameless_offset = 0;
  std::uint32_t nameless_length = 0;
};

// Answers for one file, at the addresses that its recording needs.
class File final : public symbols::Binary {
 public:
  std::vector<Place> places;  // By address.
  std::string_view jit_dump;  // Without its code.

  const Place* find(std::uint64_t address) const;

  std::optional<symbols::Function> function_at(std::uint64_t address) override;
  std::optional<symbols::Function> nameless_function_at(std::uint64_t address) override;
  std::vector<std::string_view> inlined_calls_at(std::uint64_t address) override;
  symbols::SourceLine call_site(std::uint64_t address, std::size_t call) override;
  symbols::SourceLine line_at(std::uint64_t address) override;
};

class Symbols {
 public:
  // Takes the feature section. Throws std::runtime_error if it is damaged or too new.
  explicit Symbols(std::string_view section);

  File* find(std::string_view identity);

 private:
  void read_file(std::string_view message);
  Place read_place(std::string_view message) const;

  std::string message_;
  StringStore store_;
  std::vector<std::string_view> texts_;  // Each ends in a NUL.
  std::map<std::string_view, File> files_;
};

}  // namespace perfhost::embedded
