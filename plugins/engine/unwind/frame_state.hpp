#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "abi/bytes.hpp"
#include "engine/unwind/architecture.hpp"

namespace perfhost::unwind {

class Registers {
 public:
  [[gnu::always_inline]] std::optional<std::uint64_t> get(std::uint64_t number) const {
    if (number >= most_registers || ((known_ >> number) & 1U) == 0) return std::nullopt;
    return values_[number];
  }

  void set(unsigned number, std::optional<std::uint64_t> value) {
    const std::uint64_t bit = std::uint64_t{1} << number;
    known_ = value ? known_ | bit : known_ & ~bit;
    values_[number] = value.value_or(0);
  }

  class Changes;

 private:
  std::array<std::uint64_t, most_registers> values_{};
  std::uint64_t known_ = 0;
};

// A step changes few registers, and copying them all would be most of its cost.
class Registers::Changes {
 public:
  // NOLINTNEXTLINE(*-member-init): only the changed values are read.
  explicit Changes(Registers& registers) : registers_(registers), known_(registers.known_) {}

  [[gnu::always_inline]] std::optional<std::uint64_t> get(std::uint64_t number) const {
    if (number >= most_registers || ((known_ >> number) & 1U) == 0) return std::nullopt;
    return ((changed_ >> number) & 1U) != 0 ? values_[number] : registers_.values_[number];
  }
  void set(unsigned number, std::optional<std::uint64_t> value) {
    const std::uint64_t bit = std::uint64_t{1} << number;
    known_ = value ? known_ | bit : known_ & ~bit;
    changed_ |= bit;
    values_[number] = value.value_or(0);
  }
  void apply() const {
    registers_.known_ = known_;
    for (std::uint64_t rest = changed_; rest != 0; rest &= rest - 1) {
      const auto number = static_cast<std::size_t>(std::countr_zero(rest));
      registers_.values_[number] = values_[number];
    }
  }

 private:
  Registers& registers_;
  std::uint64_t known_;
  std::uint64_t changed_ = 0;
  std::array<std::uint64_t, most_registers> values_;
};

// Bytes of a process, as a sample copied them.
struct Piece {
  std::uint64_t start = 0;
  std::string_view bytes;
};

// The top of a thread's stack in one piece, or else its stacks in several.
struct StackCopy {
  mutable Piece current;  // That of the last read, which the next is most likely in too.
  std::span<const Piece> pieces;
  kernel::ByteOrder order = kernel::ByteOrder::native;
  unsigned word_size = 8;
  mutable std::optional<std::uint64_t> missed;  // The last address that was not there.

  [[gnu::always_inline]] std::optional<std::uint64_t> word_at(std::uint64_t address) const {
    if (!holds(current, address) && !turn_to(address)) [[unlikely]]
      return std::nullopt;
    const char* word = current.bytes.data() + (address - current.start);
    return word_size == 8 ? kernel::load<std::uint64_t>(word, order)
                          : kernel::load<std::uint32_t>(word, order);
  }

  bool holds(const Piece& piece, std::uint64_t address) const {
    return piece.bytes.size() >= word_size &&
           address - piece.start <= piece.bytes.size() - word_size;
  }

  bool turn_to(std::uint64_t address) const {
    for (const auto& piece : pieces) {
      if (!holds(piece, address)) continue;
      current = piece;
      return true;
    }
    missed = address;
    return false;
  }
};

}  // namespace perfhost::unwind
