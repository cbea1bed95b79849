// The two forms in which simpleperf stores a file's symbols: features 128 and 132.
#pragma once

#include "protobuf.hpp"

namespace perfhost::test {

struct SimpleperfFile {
  enum Type : std::uint32_t { kernel, kernel_module, elf, dex };
  struct Symbol {
    std::uint64_t address;
    std::uint32_t length;
    std::string name;
  };

  std::string path;
  Type type = elf;
  std::uint64_t lowest_address = 0;
  std::uint64_t offset = 0;  // Of that address.
  std::vector<Symbol> symbols;

  std::string first_form() const {
    auto entry = path + '\0' + raw(type) + raw(lowest_address) + count(symbols.size());
    for (const auto& [address, length, name] : symbols) {
      entry += raw(address) + raw(length) + name + '\0';
    }
    if (type == dex) entry += count(1) + raw(offset);
    if (type == elf || type == kernel_module) entry += raw(offset);
    return count(entry.size()) + entry;
  }

  std::string second_form() const {
    using protobuf::nested;
    using protobuf::number;
    auto entry = nested(1, path) + number(2, type) + number(3, lowest_address);
    for (const auto& [address, length, name] : symbols) {
      entry += nested(4, number(1, address) + number(2, length) + nested(3, name));
    }
    if (type == dex) entry += nested(5, protobuf::packed(1, {offset}));
    if (type == elf || type == kernel_module)
      entry += nested(type == elf ? 6 : 7, number(1, offset));
    return count(entry.size()) + entry;
  }

 private:
  static std::string raw(auto value) {
    return {reinterpret_cast<const char*>(&value), sizeof(value)};
  }
  static std::string count(std::size_t value) { return raw(static_cast<std::uint32_t>(value)); }
};

}  // namespace perfhost::test
