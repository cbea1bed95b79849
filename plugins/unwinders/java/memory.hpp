// The memory of a JVM, which may hold anything.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>

namespace perfhost::java {

using Address = std::uint64_t;

// Memory could not be read, or does not hold what it should.
struct BadMemory : std::runtime_error {
  using runtime_error::runtime_error;
};

inline void require(bool holds) {
  if (!holds) throw BadMemory("its memory makes no sense");
}

constexpr Address displaced(Address address, std::int64_t offset) {
  return address + static_cast<std::uint64_t>(offset);
}

template <typename Value>
Value field(std::string_view bytes, std::uint64_t offset) {
  require(offset <= bytes.size() && bytes.size() - offset >= sizeof(Value));
  Value value;
  std::memcpy(&value, bytes.data() + offset, sizeof(value));
  return value;
}

// Each read is a system call. All but `read` throw BadMemory.
class Memory {
 public:
  static constexpr std::uint64_t page_size = 4096;

  virtual bool read(Address address, std::span<char> buffer) const = 0;

  std::string bytes(Address address, std::uint64_t size) const {
    constexpr std::uint64_t largest = 4 << 20;
    require(size <= largest);
    std::string bytes(size, '\0');
    require(size == 0 || read(address, bytes));
    return bytes;
  }

  template <typename Value>
  Value value(Address address) const {
    return field<Value>(bytes(address, sizeof(Value)), 0);
  }

  Address pointer(Address address) const { return value<Address>(address); }

  // A short C string, which may end just before a page that is not mapped.
  std::string text(Address address) const {
    constexpr std::uint64_t longest = 160;
    auto text = bytes(address, std::min(longest, page_size - address % page_size));
    if (text.find('\0') == std::string::npos)
      text += bytes(address + text.size(), longest - text.size());
    return text.substr(0, text.find('\0'));
  }

 protected:
  ~Memory() = default;
};

}  // namespace perfhost::java
