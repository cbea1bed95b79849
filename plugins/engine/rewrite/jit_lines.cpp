#include "engine/rewrite/jit_lines.hpp"

#include <dwarf.h>

#include <map>
#include <utility>

#include "engine/perfdata/encoder.hpp"

namespace perfhost::rewrite {
namespace {

using perfdata::Encoder;

constexpr int dwarf_version = 3;

// The signed form, which for a number that is not negative is also a valid unsigned one.
std::string leb128(std::int64_t value) {
  std::string bytes;
  for (; value < -0x40 || value >= 0x40; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value & 0x7f);
}

class LineEncoder {
 public:
  LineEncoder(const symbols::JitCode& code, const ElfTarget& target)
      : code_(code), order_(target.order), address_size_(target.is_64_bit ? 8 : 4) {}

  std::string line_table() const {
    Encoder header(order_);
    // The instruction length, is_stmt, and the figures of the special opcodes, which go unused.
    header.u8(1).u8(1).u8(0).u8(1).u8(DW_LNS_fixed_advance_pc + 1);
    for (const int operands : {0, 1, 1, 1, 1, 0, 0, 0, 1}) header.u8(operands);
    header.u8(0);  // No folders.

    Encoder program(order_);
    program.u8(0).u8(1 + address_size_).u8(DW_LNE_set_address).append(address(image_code_offset));
    std::map<std::string_view, std::int64_t> files;
    std::int64_t offset = 0;
    std::int64_t line = 1;
    for (const auto& each : code_.lines) {
      // The first line also stands for any code before it.
      const auto start = files.empty() ? 0 : static_cast<std::int64_t>(each.offset);
      if (start >= code_.size) break;
      const auto path = each.source.path.empty() ? "??" : each.source.path;
      const auto [file, is_new] = files.try_emplace(path, files.size() + 1);
      if (is_new) header.append(path).u32(0);  // Its end, folder, date and size.
      program.u8(DW_LNS_set_file).append(leb128(file->second));
      program.u8(DW_LNS_advance_pc).append(leb128(start - std::exchange(offset, start)));
      program.u8(DW_LNS_advance_line).append(leb128(each.source.line - line)).u8(DW_LNS_copy);
      line = each.source.line;
    }
    program.u8(DW_LNS_advance_pc).append(leb128(code_.size - offset));
    program.u8(0).u8(1).u8(DW_LNE_end_sequence);
    header.u8(0);
    return with_length(
        Encoder(order_).u16(dwarf_version).append(with_length(header)).append(program.bytes()));
  }

  std::string abbreviations() const {
    Encoder table(order_);
    table.u8(1).u8(DW_TAG_compile_unit).u8(DW_CHILDREN_no);
    table.u8(DW_AT_name).u8(DW_FORM_string).u8(DW_AT_stmt_list).u8(DW_FORM_data4);
    table.u8(DW_AT_low_pc).u8(DW_FORM_addr).u8(DW_AT_high_pc).u8(DW_FORM_addr);
    return table.u16(0).u8(0).bytes();
  }

  std::string unit() const {
    Encoder unit(order_);
    unit.u16(dwarf_version).u32(0).u8(address_size_);
    unit.u8(1).append(code_.lines.front().source.path).u8(0).u32(0);
    unit.append(address(image_code_offset)).append(address(image_code_offset + code_.size));
    return with_length(unit);
  }

  std::string ranges() const {
    Encoder table(order_);
    table.u16(2).u32(0).u8(address_size_).u8(0).u32(0);  // Padded to 16 bytes.
    table.append(address(image_code_offset)).append(address(code_.size));
    return with_length(table.append(address(0)).append(address(0)));
  }

 private:
  std::string address(std::uint64_t value) const {
    return address_size_ == 8 ? Encoder(order_).u64(value).bytes()
                              : Encoder(order_).u32(value).bytes();
  }

  std::string with_length(const Encoder& content) const {
    return Encoder(order_).u32(content.bytes().size()).append(content.bytes()).bytes();
  }

  const symbols::JitCode& code_;
  kernel::ByteOrder order_;
  std::uint64_t address_size_;
};

}  // namespace

LineSections encode_lines(const symbols::JitCode& code, const ElfTarget& target) {
  if (code.lines.empty() || code.size == 0) return {};
  const LineEncoder encoder(code, target);
  return {encoder.line_table(), encoder.unit(), encoder.abbreviations(), encoder.ranges()};
}

}  // namespace perfhost::rewrite
