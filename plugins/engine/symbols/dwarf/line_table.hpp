// A unit's part of .debug_line. libdw sorts the rows of all sequences into one list, which mixes
// those of removed and folded functions with the rest, and it drops the files' checksums.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "abi/bytes.hpp"

namespace perfhost::symbols {

struct LineSections {
  std::string_view lines;
  std::string_view line_strings;
  std::string_view strings;
  std::string_view shared_strings;  // Of the file that dwz made.
  kernel::ByteOrder order = kernel::ByteOrder::native;
};

struct LineFile {
  std::string_view folder;  // Empty if it is the one that the compiler ran in.
  std::string_view name;
  std::string_view md5;  // 16 bytes, or none.
};

struct LineRow {
  std::uint64_t address = 0;
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  bool is_statement = false;
  bool ends_prologue = false;
};

// The rows of one unbroken run of code, by address. There is at least one.
struct LineSequence {
  std::vector<LineRow> rows;
  std::uint64_t end = 0;

  std::uint64_t start() const { return rows.front().address; }
  const LineRow& row_at(std::uint64_t address) const;  // For an address that it covers.
};

// Its strings lie in the sections. Of a damaged table, it has what comes before the damage.
class LineTable {
 public:
  LineTable() = default;
  LineTable(const LineSections& sections, std::uint64_t offset);

  std::span<const LineFile> files() const { return files_; }  // By the number that DWARF uses.
  std::vector<LineSequence> read_sequences() const;

 private:
  class Machine;

  void read_header(const LineSections& sections, std::uint64_t offset);

  std::vector<LineFile> files_;
  std::string_view program_;
  kernel::ByteOrder order_ = kernel::ByteOrder::native;
  std::uint8_t instruction_length_ = 1;
  bool starts_as_statement_ = true;
  std::int8_t line_base_ = 0;
  std::uint8_t line_range_ = 1;
  std::string_view operand_counts_;  // Of each standard opcode, from 1.
};

}  // namespace perfhost::symbols
