// ClickHouse's format RowBinary: little-endian numbers, and a varint before a string or an array.
#pragma once

#include <endian.h>

#include <concepts>
#include <cstring>
#include <perfhost/plugin.hpp>
#include <ranges>
#include <string>
#include <vector>

namespace perfhost::stores::clickhouse {

// The C++ type of each cell must be as wide as its column.
class RowWriter {
 public:
  void add_row(const auto&... cells) { (add(cells), ...); }

  const std::string& bytes() const { return bytes_; }

 private:
  void add(std::unsigned_integral auto number) {
    const std::uint64_t little = htole64(number);
    bytes_.append(reinterpret_cast<const char*>(&little), sizeof(number));
  }

  void add(std::string_view text) {
    add_length(text.size());
    bytes_ += text;
  }

  template <std::ranges::sized_range Array>
    requires(!std::convertible_to<Array, std::string_view>)
  void add(const Array& array) {
    add_length(array.size());
    for (const auto& element : array) add(element);
  }

  void add_length(std::size_t length) {
    for (; length >= 0x80; length >>= 7) bytes_ += static_cast<char>(length | 0x80);
    bytes_ += static_cast<char>(length);
  }

  std::string bytes_;
};

// Throws if the bytes end within a cell.
class RowReader {
 public:
  explicit RowReader(std::string bytes) : bytes_(std::move(bytes)) {}

  bool has_more() const { return position_ < bytes_.size(); }

  template <std::unsigned_integral Number = std::uint64_t>
  Number number() {
    std::uint64_t little = 0;
    std::memcpy(&little, take(sizeof(Number)), sizeof(Number));
    return static_cast<Number>(le64toh(little));
  }

  std::string text() {
    const std::size_t size = length();
    return {take(size), size};
  }

  void numbers(std::vector<std::uint64_t>& array) {
    array.resize(length());
    for (auto& element : array) element = number();
  }

  std::vector<std::string> texts() {
    std::vector<std::string> array;
    for (std::size_t left = length(); left != 0; --left) array.push_back(text());
    return array;
  }

 private:
  [[noreturn]] static void refuse() { throw Error("the server's answer is damaged or cut short"); }

  const char* take(std::size_t size) {
    if (size > bytes_.size() - position_) refuse();
    position_ += size;
    return bytes_.data() + position_ - size;
  }

  // It is no more than the bytes that are left.
  std::size_t length() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 63; shift += 7) {
      const auto byte = number<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (value > bytes_.size() - position_) break;
      if (byte < 0x80) return value;
    }
    refuse();
  }

  std::string bytes_;
  std::size_t position_ = 0;
};

}  // namespace perfhost::stores::clickhouse
