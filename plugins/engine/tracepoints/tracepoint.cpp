#include "engine/tracepoints/tracepoint.hpp"

#include <event-parse.h>

#include <algorithm>

#include "engine/tracepoints/bit_fields.hpp"

namespace perfhost::tracepoints {

Tracepoint::Tracepoint(tep_event& parsed, kernel::ByteOrder order) : parsed_(&parsed) {
  for (auto* field : {parsed.format.common_fields, parsed.format.fields}) {
    for (; field != nullptr; field = field->next) {
      const std::uint64_t width = width_named_by(field->name);
      if (width != 0 && std::ssize(fields_) > parsed.format.nr_common) {
        fields_.back().make_signed_bit_field(width);
      } else {
        fields_.emplace_back(*field, order);
      }
    }
  }
}

std::string_view Tracepoint::system() const { return parsed_->system; }

std::string_view Tracepoint::name() const { return parsed_->name; }

std::span<const Field> Tracepoint::own_fields() const {
  return fields().subspan(static_cast<std::size_t>(parsed_->format.nr_common));
}

const Field* Tracepoint::find(std::string_view name) const {
  const auto found = std::ranges::find(fields_, name, &Field::name);
  return found != fields_.end() ? &*found : nullptr;
}

bool Tracepoint::is_whole(std::string_view payload) const {
  const auto fits = [&](const Field& field) { return field.bytes_in(payload).has_value(); };
  return !fields_.empty() && std::ranges::all_of(fields_, fits) &&
         fields_.front().value_in(payload).integer == static_cast<std::uint64_t>(parsed_->id);
}

}  // namespace perfhost::tracepoints
