#pragma once

#include "engine/perfdata/metadata.hpp"

namespace perfhost::perfdata {

// Writes fields in the byte order of a recording, which may be another machine's.
class Encoder {
 public:
  // The largest that perf 6.1 accepts.
  static constexpr std::uint32_t attributes_size = PERF_ATTR_SIZE_VER7;

  explicit Encoder(kernel::ByteOrder order) : order_(order) {}

  const std::string& bytes() const { return out_.bytes(); }

  Encoder& u8(std::uint64_t value) { return number(static_cast<std::uint8_t>(value)); }
  Encoder& u16(std::uint64_t value) { return number(static_cast<std::uint16_t>(value)); }
  Encoder& u32(std::uint64_t value) { return number(static_cast<std::uint32_t>(value)); }
  Encoder& i32(std::int32_t value) { return number(value); }
  Encoder& u64(std::uint64_t value) { return number(value); }
  Encoder& section(Section where) { return u64(where.offset).u64(where.size); }

  Encoder& append(std::string_view more) {
    out_.append(more);
    return *this;
  }
  Encoder& text(std::string_view value) {
    out_.text(value);
    return *this;
  }
  Encoder& counted_text(std::string_view value) {
    return u32(value.size() / 8 * 8 + 8).text(value);
  }

  Encoder& attributes(perf_event_attr own) {
    own.size = attributes_size;
    // Swapping them is its own inverse.
    const auto stored = read_attributes(kernel::ByteWriter().object(own).bytes(), order_);
    return append(kernel::ByteWriter().object(stored).bytes().substr(0, attributes_size));
  }

  // All that was written, as the body of a record.
  std::string record(std::uint32_t type, std::uint16_t misc = 0) const {
    auto whole = kernel::make_record(type, misc, bytes());
    const auto header = Encoder(order_).u32(type).u16(misc).u16(whole.size()).bytes();
    return whole.replace(0, header.size(), header);
  }

 private:
  template <typename Integer>
  Encoder& number(Integer value) {
    out_.object(kernel::load<Integer>(reinterpret_cast<const char*>(&value), order_));
    return *this;
  }

  kernel::ByteOrder order_;
  kernel::ByteWriter out_;
};

}  // namespace perfhost::perfdata
