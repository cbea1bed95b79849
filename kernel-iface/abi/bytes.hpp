// Reads and writes the binary fields of records, in either byte order.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace perfhost::kernel {

enum class ByteOrder : bool { native, swapped };

template <std::integral Integer>
Integer load(const char* bytes, ByteOrder order) {
  Integer value;
  std::memcpy(&value, bytes, sizeof(value));
  if (order == ByteOrder::native) [[likely]] {
    return value;
  }
  const auto reversed = __builtin_bswap64(static_cast<std::uint64_t>(value));
  return static_cast<Integer>(reversed >> (64 - 8 * sizeof(value)));
}

// An array of 64-bit words inside a record.
class Words {
 public:
  Words() = default;
  Words(const char* bytes, std::size_t count, ByteOrder order)
      : bytes_(bytes), count_(count), order_(order) {}

  std::size_t size() const { return count_; }
  std::string_view bytes() const { return {bytes_, 8 * count_}; }
  std::uint64_t operator[](std::size_t index) const {
    return load<std::uint64_t>(bytes_ + 8 * index, order_);
  }

 private:
  const char* bytes_ = nullptr;
  std::size_t count_ = 0;
  ByteOrder order_ = ByteOrder::native;
};

class MalformedData : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws MalformedData rather than read past the end.
class ByteReader {
 public:
  ByteReader(std::string_view bytes, ByteOrder order) : rest_(bytes), order_(order) {}

  std::string_view rest() const { return rest_; }
  ByteOrder order() const { return order_; }

  std::string_view bytes(std::uint64_t count) {
    if (count > rest_.size()) throw_overrun();
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint16_t u16() { return load<std::uint16_t>(bytes(2).data(), order_); }
  std::uint32_t u32() { return load<std::uint32_t>(bytes(4).data(), order_); }
  std::int32_t i32() { return load<std::int32_t>(bytes(4).data(), order_); }
  std::uint64_t u64() { return load<std::uint64_t>(bytes(8).data(), order_); }

  Words words(std::uint64_t items, std::size_t words_each = 1) {
    if (items > rest_.size()) throw_overrun();  // Before the product can overflow.
    return {bytes(items * words_each * 8).data(), items * words_each, order_};
  }

  // Text in a field of this size, up to its first NUL.
  std::string_view text(std::uint64_t field_size) {
    const auto field = bytes(field_size);
    return field.substr(0, field.find('\0'));
  }
  std::string_view trailing_text() { return text(rest_.size()); }
  std::string_view counted_text() { return text(u32()); }

 private:
  [[noreturn]] static void throw_overrun() {
    throw MalformedData("a record is shorter than its contents");
  }

  std::string_view rest_;
  ByteOrder order_;
};

// Writes in the native byte order.
class ByteWriter {
 public:
  const std::string& bytes() const { return bytes_; }

  ByteWriter& u16(std::uint16_t value) { return object(value); }
  ByteWriter& u32(std::uint64_t value) { return object(static_cast<std::uint32_t>(value)); }
  ByteWriter& i32(std::int32_t value) { return object(value); }
  ByteWriter& u64(std::uint64_t value) { return object(value); }

  template <typename Object>
  ByteWriter& object(const Object& value) {
    return append({reinterpret_cast<const char*>(&value), sizeof(value)});
  }

  ByteWriter& append(std::string_view more) {
    bytes_ += more;
    return *this;
  }

  ByteWriter& zeros(std::size_t count) {
    bytes_.append(count, '\0');
    return *this;
  }

  // With at least one NUL, and padded to a multiple of eight bytes.
  ByteWriter& text(std::string_view value) { return append(value).zeros(8 - value.size() % 8); }
  ByteWriter& counted_text(std::string_view value) {
    return u32(value.size() / 8 * 8 + 8).text(value);
  }

 private:
  std::string bytes_;
};

}  // namespace perfhost::kernel
