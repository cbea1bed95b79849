#pragma once

#include <perfhost/profile.h>

#include <optional>
#include <span>
#include <string_view>

#include "abi/bytes.hpp"

struct tep_format_field;

namespace perfhost::tracepoints {

// As perfhost_field_value. The bytes lie in the payload.
struct Value {
  std::uint64_t integer = 0;
  std::string_view bytes;
};

// A field of a tracepoint's payload. It never reads outside the payload that it is given.
class Field {
 public:
  Field(tep_format_field& parsed, kernel::ByteOrder order);

  std::string_view name() const { return name_; }
  std::string_view type() const { return type_; }
  std::uint32_t kind() const { return kind_; }                  // A PERFHOST_FIELD_*.
  std::uint32_t element_size() const { return element_size_; }  // Of an array: 1, 2, 4 or 8.
  std::uint32_t element_kind() const {
    return is_signed_ ? PERFHOST_FIELD_SIGNED : PERFHOST_FIELD_UNSIGNED;
  }
  tep_format_field& parsed() const { return *parsed_; }

  // Makes an integer signed, with its sign in the last of this many bits.
  void make_signed_bit_field(std::uint64_t width);
  // Writes the whole value of such a field, for libtraceevent to print.
  void extend_sign_in(std::span<char> payload) const;

  // All that the field holds, wherever that lies. None if the payload is too short for it.
  std::optional<std::string_view> bytes_in(std::string_view payload) const;
  // Zero and empty if the payload is too short.
  Value value_in(std::string_view payload) const;
  std::size_t element_count(const Value& array) const;
  // One element of an array that value_in gave. Zero past its end.
  std::uint64_t element(const Value& array, std::size_t index) const;

 private:
  enum class Place { fixed, from_start, from_here, rest };

  std::uint64_t integer_of(std::string_view bytes) const;

  tep_format_field* parsed_;
  std::string_view name_;
  std::string_view type_;
  std::size_t offset_;
  std::size_t size_;
  Place place_ = Place::fixed;
  std::uint32_t kind_ = PERFHOST_FIELD_UNSIGNED;
  std::uint32_t element_size_ = 0;
  bool is_signed_;
  std::uint8_t bit_width_ = 0;  // Of a signed bit field.
  kernel::ByteOrder order_;
};

}  // namespace perfhost::tracepoints
