#include "unwinders/java/method.hpp"

#include <algorithm>
#include <array>

#include "support/printable.hpp"
#include "unwinders/java/compressed_stream.hpp"

namespace perfhost::java {
namespace {

// A class file spells a character beyond 16 bits as two surrogates, of three bytes each.
std::string as_utf8(std::string text) {
  for (std::size_t at = 0; at + 6 <= text.size(); ++at) {
    const auto byte = [&](std::size_t index) -> unsigned {
      return static_cast<unsigned char>(text[at + index]);
    };
    if (byte(0) != 0xed || byte(1) >> 4 != 0xa || byte(3) != 0xed || byte(4) >> 4 != 0xb) continue;
    const unsigned point = 0x10000 + ((byte(1) & 0xf) << 16 | (byte(2) & 0x3f) << 10 |
                                      (byte(4) & 0xf) << 6 | (byte(5) & 0x3f));
    const auto part = [&](unsigned mark, int shift) {
      return static_cast<char>(mark | (point >> shift & 0x3f));
    };
    text.replace(at, 6, {part(0xf0, 18), part(0x80, 12), part(0x80, 6), part(0x80, 0)});
  }
  return text;
}

std::string read_symbol(const Memory& memory, const Layout& layout, Address symbol) {
  const auto length = memory.value<std::uint16_t>(symbol + layout.symbol.length);
  auto text = as_utf8(memory.bytes(symbol + layout.symbol.body, length));
  require(!text.empty() && is_printable_text(text));
  return text;
}

// A hidden class's name ends in its address. Before that, release 17 counts its lambdas.
std::string_view same_in_every_run(std::string_view name) {
  const std::size_t address = name.rfind("+0x");
  if (address == std::string_view::npos) return name;
  name = name.substr(0, address);
  const auto uncounted = name.substr(0, name.find_last_not_of("0123456789"));
  return uncounted.ends_with("$$Lambda") && name[uncounted.size()] == '$' ? uncounted : name;
}

constexpr std::int64_t branch_length = 3;

std::optional<std::int64_t> branch_target(std::string_view code, std::int64_t index) {
  if (index + branch_length > std::ssize(code)) return std::nullopt;
  const auto [opcode, high, low] =
      field<std::array<std::uint8_t, branch_length>>(code, static_cast<std::uint64_t>(index));
  const bool is_branch = (opcode >= 0x99 && opcode <= 0xa7) || opcode == 0xc6 || opcode == 0xc7;
  if (!is_branch) return std::nullopt;
  return index + static_cast<std::int16_t>(high << 8 | low);
}

}  // namespace

Method::Method(const Memory& memory, const Layout& layout, Address address)
    : const_method_(memory.pointer(address + layout.method_const_method)),
      code_(const_method_ + layout.const_method.size),
      head_(read_head(memory, layout)) {
  require(address % 8 == 0 && const_method_ % 8 == 0);
  read_names(memory, layout);
  if (head_.has_lines) read_lines(memory, layout);
}

Method::Head Method::read_head(const Memory& memory, const Layout& layout) const {
  const auto& at = layout.const_method;
  const auto bytes = memory.bytes(const_method_, at.size);
  return {.constants = field<Address>(bytes, at.constants),
          .words = field<std::uint32_t>(bytes, at.words),
          .code_size = field<std::uint16_t>(bytes, at.code_size),
          .name_index = field<std::uint16_t>(bytes, at.name_index),
          .has_lines = (field<std::uint8_t>(bytes, at.flags) & 1) != 0};
}

bool Method::is_still_there(const Memory& memory, const Layout& layout) const {
  return read_head(memory, layout) == head_;
}

void Method::read_names(const Memory& memory, const Layout& layout) {
  const auto& at = layout.constant_pool;
  const auto pool = memory.bytes(head_.constants, at.size);
  const auto has = [&](std::uint64_t index) {
    return index != 0 && index < field<std::uint32_t>(pool, at.length);
  };
  const auto constant = [&](std::uint64_t index) {
    require(has(index));
    return read_symbol(memory, layout, memory.pointer(head_.constants + at.size + 8 * index));
  };
  const auto holder = read_symbol(
      memory, layout, memory.pointer(field<Address>(pool, at.holder) + layout.class_name));
  name_ = same_in_every_run(holder);
  std::ranges::replace(name_, '/', '.');
  name_ += "." + constant(head_.name_index);

  // An intrinsic of method handles has a pool of its own, which lacks the file's name.
  if (const auto index = field<std::uint16_t>(pool, at.source_file_index); has(index)) {
    const auto file = constant(index);
    path_ = holder.substr(0, holder.rfind('/') + 1) + file.substr(file.rfind('/') + 1);
  }
}

// The table follows the bytecodes. Most entries pack both of their differences in a byte.
void Method::read_lines(const Memory& memory, const Layout& layout) {
  const Address start = code_ + head_.code_size;
  const auto table = memory.bytes(start, const_method_ + std::uint64_t{8} * head_.words - start);
  CompressedStream stream(layout, table);
  Line line{};
  for (std::uint32_t packed = stream.byte(); packed != 0; packed = stream.byte()) {
    line.first_index += packed == 0xff ? stream.difference() : packed >> 3;
    line.number += packed == 0xff ? stream.difference() : packed & 7;
    lines_.push_back(line);
  }
  std::ranges::stable_sort(lines_, {}, &Line::first_index);
}

std::optional<std::uint32_t> Method::index_of(Address bytecode) const {
  if (bytecode - code_ >= head_.code_size) return std::nullopt;
  return static_cast<std::uint32_t>(bytecode - code_);
}

// Operands that happen to read as a branch backwards are too rare to be worth decoding for.
Method::InLoop Method::loop_at(const Memory& memory, std::uint32_t bytecode_index) const {
  const auto code = memory.bytes(code_, head_.code_size);
  const std::int64_t index = bytecode_index;
  const auto exit = branch_target(code, index);
  auto found = InLoop::no;
  for (std::int64_t at = index; at < head_.code_size; ++at) {
    const std::int64_t head = branch_target(code, at).value_or(-1);
    if (head < 0 || head > index) continue;
    if (head == index || exit == at + branch_length) return InLoop::at_entry;
    found = InLoop::inside;
  }
  return found;
}

std::uint32_t Method::line_at(std::uint32_t bytecode_index) const {
  const auto next = std::ranges::upper_bound(lines_, bytecode_index, {}, &Line::first_index);
  return next == lines_.begin() ? 0 : std::prev(next)->number;
}

}  // namespace perfhost::java
