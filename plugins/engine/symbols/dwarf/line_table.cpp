#include "engine/symbols/dwarf/line_table.hpp"

#include <dwarf.h>

#include <algorithm>
#include <utility>

#include "engine/symbols/dwarf/encoding.hpp"

namespace perfhost::symbols {
namespace {

using kernel::ByteReader;
using kernel::MalformedData;

// The lists of folders and files in DWARF 5, whose header says what each entry holds.
class EntryListReader {
 public:
  EntryListReader(ByteReader& reader, const LineSections& sections, bool is_wide)
      : reader_(reader), sections_(sections), is_wide_(is_wide) {}

  std::vector<LineFile> read(std::span<const LineFile> folders) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> columns(read_byte(reader_));
    for (auto& [content, form] : columns) {
      content = read_leb128(reader_);
      form = read_leb128(reader_);
    }
    std::vector<LineFile> entries;
    for (auto left = read_leb128(reader_); left != 0 && !columns.empty(); --left) {
      auto& entry = entries.emplace_back();
      for (const auto& [content, form] : columns) {
        const auto [number, bytes] = read_value(form);
        if (content == DW_LNCT_path) entry.name = bytes;
        if (content == DW_LNCT_directory_index && number < folders.size())
          entry.folder = folders[number].name;
        // Zeros stand for a file whose checksum the compiler did not have.
        if (content == DW_LNCT_MD5 && bytes.find_first_not_of('\0') != bytes.npos)
          entry.md5 = bytes;
      }
    }
    return entries;
  }

 private:
  struct Value {
    std::uint64_t number = 0;
    std::string_view bytes;
  };

  Value string_in(std::string_view section) {
    ByteReader strings(section, reader_.order());
    strings.bytes(read_word(reader_, is_wide_));
    return {.bytes = read_c_string(strings)};
  }

  Value read_value(std::uint64_t form) {
    switch (form) {
      case DW_FORM_string:
        return {.bytes = read_c_string(reader_)};
      case DW_FORM_line_strp:
        return string_in(sections_.line_strings);
      case DW_FORM_strp:
        return string_in(sections_.strings);
      case DW_FORM_GNU_strp_alt:
      case DW_FORM_strp_sup:
        return string_in(sections_.shared_strings);
      case DW_FORM_udata:
        return {read_leb128(reader_)};
      case DW_FORM_data1:
        return {read_byte(reader_)};
      case DW_FORM_data2:
        return {reader_.u16()};
      case DW_FORM_data4:
      case DW_FORM_data8:
        return {read_word(reader_, form == DW_FORM_data8)};
      case DW_FORM_data16:
        return {.bytes = reader_.bytes(16)};
      case DW_FORM_block:
        return {.bytes = reader_.bytes(read_leb128(reader_))};
      default:
        throw MalformedData("a line table has a value of an unknown form");
    }
  }

  ByteReader& reader_;
  const LineSections& sections_;
  bool is_wide_;
};

// Before DWARF 5, both lists count from 1.
std::vector<LineFile> read_early_files(ByteReader& reader) {
  std::vector<std::string_view> folders(1);
  for (auto name = read_c_string(reader); !name.empty(); name = read_c_string(reader)) {
    folders.push_back(name);
  }
  std::vector<LineFile> files(1);
  for (auto name = read_c_string(reader); !name.empty(); name = read_c_string(reader)) {
    const std::uint64_t folder = read_leb128(reader);
    files.push_back({folder < folders.size() ? folders[folder] : "", name});
    read_leb128(reader);  // The time and the size, which compilers leave at 0.
    read_leb128(reader);
  }
  return files;
}

}  // namespace

// DWARF's state machine.
class LineTable::Machine {
 public:
  explicit Machine(const LineTable& table) : table_(table), program_(table.program_, table.order_) {
    reset();
  }

  void run() {
    const std::size_t first_special = table_.operand_counts_.size() + 1;
    while (!program_.rest().empty()) {
      const std::uint8_t opcode = read_byte(program_);
      if (opcode >= first_special) {
        const auto step = static_cast<unsigned>(opcode - first_special);
        advance(step / table_.line_range_);
        row_.line += static_cast<std::uint32_t>(table_.line_base_) + step % table_.line_range_;
        add_row();
      } else if (opcode == 0) {
        run_extended({program_.bytes(read_leb128(program_)), program_.order()});
      } else {
        run_standard(opcode);
      }
    }
  }

  std::vector<LineSequence> sequences;

 private:
  void reset() { row_ = {.file = 1, .line = 1, .is_statement = table_.starts_as_statement_}; }
  void advance(std::uint64_t count) { row_.address += count * table_.instruction_length_; }

  void add_row() {
    // Each address of removed code is the linker's tombstone, so they can go backwards.
    if (!rows_.empty() && row_.address < rows_.back().address) end_sequence(rows_.back().address);
    rows_.push_back(row_);
    row_.ends_prologue = false;
  }

  void end_sequence(std::uint64_t end) {
    if (!rows_.empty() && rows_.front().address < end) sequences.push_back({rows_, end});
    rows_.clear();
  }

  void run_extended(ByteReader operation) {
    const std::uint8_t opcode = read_byte(operation);
    if (opcode == DW_LNE_set_address) {
      row_.address = read_word(operation, operation.rest().size() == 8);
    } else if (opcode == DW_LNE_end_sequence) {
      end_sequence(row_.address);
      reset();
    }
  }

  void run_standard(std::uint8_t opcode) {
    switch (opcode) {
      case DW_LNS_copy:
        return add_row();
      case DW_LNS_advance_pc:
        return advance(read_leb128(program_));
      case DW_LNS_const_add_pc:
        return advance((UINT8_MAX - table_.operand_counts_.size() - 1) / table_.line_range_);
      case DW_LNS_fixed_advance_pc:
        row_.address += program_.u16();
        return;
      case DW_LNS_advance_line:
        row_.line += static_cast<std::uint32_t>(read_leb128(program_, true));
        return;
      case DW_LNS_set_file:
        row_.file = static_cast<std::uint32_t>(read_leb128(program_));
        return;
      case DW_LNS_set_column:
        row_.column = static_cast<std::uint32_t>(read_leb128(program_));
        return;
      case DW_LNS_negate_stmt:
        row_.is_statement = !row_.is_statement;
        return;
      case DW_LNS_set_prologue_end:
        row_.ends_prologue = true;
        return;
      default:
        for (auto left = static_cast<std::uint8_t>(table_.operand_counts_[opcode - 1]); left != 0;
             --left) {
          read_leb128(program_);
        }
    }
  }

  const LineTable& table_;
  ByteReader program_;
  LineRow row_;
  std::vector<LineRow> rows_;
};

const LineRow& LineSequence::row_at(std::uint64_t address) const {
  return *std::prev(std::ranges::upper_bound(rows, address, {}, &LineRow::address));
}

LineTable::LineTable(const LineSections& sections, std::uint64_t offset) : order_(sections.order) {
  try {
    read_header(sections, offset);
  } catch (const MalformedData&) {
    program_ = {};
  }
}

void LineTable::read_header(const LineSections& sections, std::uint64_t offset) {
  ByteReader section(sections.lines, order_);
  section.bytes(offset);
  const std::uint32_t length = section.u32();
  const bool is_wide = length == UINT32_MAX;
  ByteReader unit(section.bytes(is_wide ? section.u64() : length), order_);
  const std::uint16_t version = unit.u16();
  if (version < 2 || version > 5) return;
  if (version == 5) unit.bytes(2);  // The sizes of an address and of a segment selector.
  ByteReader header(unit.bytes(read_word(unit, is_wide)), order_);
  instruction_length_ = read_byte(header);
  if (version >= 4) header.bytes(1);  // Operations in an instruction, for VLIW machines.
  starts_as_statement_ = read_byte(header) != 0;
  line_base_ = static_cast<std::int8_t>(read_byte(header));
  line_range_ = read_byte(header);
  operand_counts_ = header.bytes(read_byte(header) - std::uint64_t{1});
  if (version == 5) {
    EntryListReader lists(header, sections, is_wide);
    files_ = lists.read(lists.read({}));
  } else {
    files_ = read_early_files(header);
  }
  if (line_range_ != 0) program_ = unit.rest();
}

std::vector<LineSequence> LineTable::read_sequences() const {
  Machine machine(*this);
  try {
    machine.run();
  } catch (const MalformedData&) {
    return std::move(machine.sequences);
  }
  return std::move(machine.sequences);
}

}  // namespace perfhost::symbols
