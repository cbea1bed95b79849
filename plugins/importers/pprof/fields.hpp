// Reads protocol buffers by the names of their fields.
#pragma once

#include <array>
#include <protozero/pbf_reader.hpp>
#include <string_view>

#include "support/pprof_messages.hpp"

namespace perfhost::pprof {

// For a switch on tag_and_type(), so that a field of another wire type is never misread.
constexpr std::uint32_t varint(auto field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::varint);
}
constexpr std::uint32_t nested(auto field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::length_delimited);
}

inline protozero::pbf_reader fields_of(std::string_view message) {
  return {message.data(), message.size()};
}

inline std::string_view take_bytes(protozero::pbf_reader& fields) {
  const auto bytes = fields.get_view();
  return {bytes.data(), bytes.size()};
}

// Visits each occurrence of a repeated message or string.
void for_each_nested(std::string_view message, auto field, auto visit) {
  for (auto fields = fields_of(message);
       fields.next(static_cast<Tag>(field), protozero::pbf_wire_type::length_delimited);) {
    visit(take_bytes(fields));
  }
}

// Visits the numbers of the current field, which a writer may or may not have packed.
void take_numbers(protozero::pbf_reader& fields, auto visit) {
  if (fields.wire_type() == protozero::pbf_wire_type::varint) return visit(fields.get_uint64());
  for (const std::uint64_t number : fields.get_packed_uint64()) visit(number);
}

// The integer fields of a message. One that is absent is 0.
template <typename Field>
class Numbers {
 public:
  explicit Numbers(std::string_view message) {
    for (auto fields = fields_of(message); fields.next();) {
      if (fields.wire_type() == protozero::pbf_wire_type::varint && fields.tag() < by_tag_.size()) {
        by_tag_[fields.tag()] = fields.get_uint64();
      } else {
        fields.skip();
      }
    }
  }

  std::uint64_t operator[](Field field) const { return by_tag_.at(static_cast<Tag>(field)); }

 private:
  std::array<std::uint64_t, 8> by_tag_{};
};

}  // namespace perfhost::pprof
