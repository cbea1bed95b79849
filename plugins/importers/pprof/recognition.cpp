#include "recognition.hpp"

#include <perfhost/importer.h>

#include <algorithm>
#include <initializer_list>

#include "fields.hpp"

namespace perfhost::pprof {
namespace {

// Whether the message has one of the required fields, and else only integers and the others.
bool has_shape(std::string_view message, std::initializer_list<std::uint32_t> required,
               Tag last_integer, std::initializer_list<std::uint32_t> others = {}) try {
  bool has_required = false;
  for (auto fields = fields_of(message); fields.next(); fields.skip()) {
    const auto is_in = [&](auto list) { return std::ranges::count(list, fields.tag_and_type()); };
    const bool is_integer =
        fields.wire_type() == protozero::pbf_wire_type::varint && fields.tag() <= last_integer;
    has_required |= is_in(required) != 0;
    if (!is_integer && is_in(required) == 0 && is_in(others) == 0) return false;
  }
  return has_required;
} catch (const protozero::exception&) {
  return false;
}

// What a run of sound fields has held.
class Evidence {
 public:
  // False if no profile has such a field.
  bool add(protozero::pbf_reader& field) {
    switch (field.tag_and_type()) {
      case nested(Root::sample_type):
      case nested(Root::period_type):
        return add_message(has_shape(take_bytes(field), {varint(ValueType::type)}, 3));
      case nested(Root::sample):
        return add_message(has_shape(take_bytes(field),
                                     {nested(Sample::value), varint(Sample::value)}, 1,
                                     {nested(Sample::location_id), nested(Sample::label)}));
      case nested(Root::mapping):
        return add_message(has_shape(take_bytes(field), {varint(Mapping::id)}, 15));
      case nested(Root::location):
        return add_message(
            has_shape(take_bytes(field), {varint(Location::id)}, 15, {nested(Location::line)}));
      case nested(Root::function):
        return add_message(has_shape(take_bytes(field), {varint(Function::id)}, 15));
      case nested(Root::string_table):
        return add_string(take_bytes(field));
      case nested(Root::comment):
        field.skip();
        return true;
      default:
        if (field.wire_type() != protozero::pbf_wire_type::varint) return false;
        const Tag tag = field.tag();
        field.skip();
        return tag >= static_cast<Tag>(Root::drop_frames) && tag <= static_cast<Tag>(Root::doc_url);
    }
  }

  // Enough to claim a file that is damaged further on, so that the error can say so.
  bool is_strong() const { return messages_ >= 4 || (messages_ != 0 && names_ != 0); }

  // Enough if nothing speaks against it. A long table of strings may come first.
  bool is_fair() const { return messages_ >= 2 || names_ >= 8; }

 private:
  bool add_message(bool is_sound) {
    messages_ += is_sound ? 1 : 0;
    return is_sound;
  }

  // The table starts with the empty string.
  bool add_string(std::string_view text) {
    has_empty_string_ |= text.empty();
    names_ += has_empty_string_ && !text.empty() ? 1 : 0;
    return has_empty_string_;
  }

  std::size_t messages_ = 0;
  std::size_t names_ = 0;
  bool has_empty_string_ = false;
};

bool is_profile(std::string_view start) {
  Evidence evidence;
  try {
    for (auto fields = fields_of(start); fields.next();) {
      if (!evidence.add(fields)) return false;
      if (evidence.is_strong()) return true;
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return evidence.is_fair();  // The start may end anywhere.
  } catch (const protozero::exception&) {
    return false;
  }
  return evidence.is_fair();
}

}  // namespace

std::uint32_t recognise(std::string_view start) {
  return is_profile(start) ? PERFHOST_CONTENT_LIKELY : PERFHOST_CONTENT_FOREIGN;
}

}  // namespace perfhost::pprof
