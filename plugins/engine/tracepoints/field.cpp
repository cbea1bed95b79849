#include "engine/tracepoints/field.hpp"

#include <event-parse.h>

#include <array>
#include <bit>

namespace perfhost::tracepoints {
namespace {

bool is_integer_size(std::size_t size) { return std::has_single_bit(size) && size <= 8; }

// libtraceevent also takes arrays of u8 for text, though they are addresses and packets.
bool is_text(std::string_view type) {
  return type.find("char") != type.npos && type.find("unsigned") == type.npos &&
         type.find('*') == type.npos;
}

std::optional<std::string_view> slice(std::string_view all, std::size_t start, std::size_t size) {
  if (start > all.size() || size > all.size() - start) return std::nullopt;
  return all.substr(start, size);
}

// The kernel calls no array of a probe signed.
bool is_signed_probe_type(std::string_view type) {
  const auto element = type.substr(0, type.find('['));
  return element == "s8" || element == "s16" || element == "s32" || element == "s64";
}

}  // namespace

Field::Field(tep_format_field& parsed, kernel::ByteOrder order)
    : parsed_(&parsed),
      name_(parsed.name),
      type_(parsed.type),
      offset_(static_cast<unsigned>(parsed.offset)),
      size_(static_cast<unsigned>(parsed.size)),
      is_signed_((parsed.flags & TEP_FIELD_IS_SIGNED) != 0),
      order_(order) {
  if (size_ == 0) place_ = Place::rest;
  if (size_ == 4 && type_.starts_with("__data_loc")) place_ = Place::from_start;
  if (size_ == 4 && type_.starts_with("__rel_loc")) place_ = Place::from_here;
  if (place_ != Place::fixed || (parsed.flags & TEP_FIELD_IS_ARRAY) != 0 ||
      !is_integer_size(size_)) {
    kind_ = is_text(type_) ? PERFHOST_FIELD_TEXT : PERFHOST_FIELD_ARRAY;
    const bool has_elements = (parsed.flags & TEP_FIELD_IS_ARRAY) != 0;
    element_size_ = has_elements && is_integer_size(parsed.elementsize) ? parsed.elementsize : 1;
    is_signed_ = has_elements && (is_signed_ || is_signed_probe_type(type_));
  } else if ((parsed.flags & TEP_FIELD_IS_POINTER) != 0) {
    kind_ = PERFHOST_FIELD_POINTER;
    is_signed_ = false;
  } else if (is_signed_) {
    kind_ = PERFHOST_FIELD_SIGNED;
  }
}

void Field::make_signed_bit_field(std::uint64_t width) {
  constexpr std::array<std::string_view, 4> types = {"s8", "s16", "s32", "s64"};
  if (kind_ != PERFHOST_FIELD_UNSIGNED || width == 0 || width > 8 * size_) return;
  kind_ = PERFHOST_FIELD_SIGNED;
  type_ = types.at(std::countr_zero(size_));
  is_signed_ = true;
  bit_width_ = static_cast<std::uint8_t>(width);
}

void Field::extend_sign_in(std::span<char> payload) const {
  const auto bytes = bit_width_ != 0 ? bytes_in({payload.data(), payload.size()}) : std::nullopt;
  if (!bytes) return;
  const std::uint64_t value = integer_of(*bytes);
  const bool is_little_endian =
      (std::endian::native == std::endian::little) == (order_ == kernel::ByteOrder::native);
  for (std::size_t index = 0; index < size_; ++index) {
    payload[offset_ + (is_little_endian ? index : size_ - 1 - index)] =
        static_cast<char>(value >> (8 * index));
  }
}

std::optional<std::string_view> Field::bytes_in(std::string_view payload) const {
  const auto own = slice(payload, offset_, size_);
  if (!own || place_ == Place::fixed) return own;
  if (place_ == Place::rest) return payload.substr(offset_);
  const auto where = kernel::load<std::uint32_t>(own->data(), order_);
  const std::size_t base = place_ == Place::from_here ? offset_ + size_ : 0;
  return slice(payload, base + (where & UINT16_MAX), where >> 16);
}

Value Field::value_in(std::string_view payload) const {
  const auto bytes = bytes_in(payload);
  if (!bytes) return {};
  if (kind_ == PERFHOST_FIELD_TEXT) return {.bytes = bytes->substr(0, bytes->find('\0'))};
  if (kind_ == PERFHOST_FIELD_ARRAY) return {.bytes = *bytes};
  return {.integer = integer_of(*bytes)};
}

std::size_t Field::element_count(const Value& array) const {
  return kind_ == PERFHOST_FIELD_ARRAY ? array.bytes.size() / element_size_ : 0;
}

std::uint64_t Field::element(const Value& array, std::size_t index) const {
  if (element_size_ == 0 || index >= array.bytes.size() / element_size_) return 0;
  return integer_of(array.bytes.substr(index * element_size_, element_size_));
}

std::uint64_t Field::integer_of(std::string_view bytes) const {
  std::uint64_t value = static_cast<unsigned char>(bytes.front());
  if (bytes.size() == 2) value = kernel::load<std::uint16_t>(bytes.data(), order_);
  if (bytes.size() == 4) value = kernel::load<std::uint32_t>(bytes.data(), order_);
  if (bytes.size() == 8) value = kernel::load<std::uint64_t>(bytes.data(), order_);
  const std::size_t width = bit_width_ != 0 ? bit_width_ : 8 * bytes.size();
  const std::uint64_t sign = is_signed_ ? std::uint64_t{1} << (width - 1) : 0;
  return (value ^ sign) - sign;
}

}  // namespace perfhost::tracepoints
