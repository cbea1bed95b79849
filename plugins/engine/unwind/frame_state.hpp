#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "abi/bytes.hpp"
#include "engine/unwind/architecture.hpp"

namespace perfhost::unwind {

class Registers {
 public:
  std::optional<std::uint64_t> get(std::uint64_t number) const {
    if (number >= most_registers || ((known_ >> number) & 1U) == 0) return std::nullopt;
    return values_[number];
  }

  void set(unsigned number, std::optional<std::uint64_t> value) {
    const std::uint64_t bit = std::uint64_t{1} << number;
    known_ = value ? known_ | bit : known_ & ~bit;
    values_[number] = value.value_or(0);
  }

 private:
  std::array<std::uint64_t, most_registers> values_{};
  std::uint64_t known_ = 0;
};

// The top of a thread's stack, as a sample copied it.
struct StackCopy {
  std::uint64_t start = 0;
  std::string_view bytes;
  kernel::ByteOrder order = kernel::ByteOrder::native;

  std::optional<std::uint64_t> word_at(std::uint64_t address) const {
    if (bytes.size() < 8 || address - start > bytes.size() - 8) return std::nullopt;
    return kernel::load<std::uint64_t>(bytes.data() + (address - start), order);
  }
};

}  // namespace perfhost::unwind
