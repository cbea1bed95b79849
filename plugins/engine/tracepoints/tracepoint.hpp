#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/tracepoints/field.hpp"

struct tep_event;

namespace perfhost::tracepoints {

// The parsed format of a tracepoint.
class Tracepoint {
 public:
  Tracepoint(tep_event& parsed, kernel::ByteOrder order);

  std::string_view system() const;
  std::string_view name() const;
  // libtraceevent trusts a payload, so give it only one that is_whole. Its header is event-parse.h.
  tep_event& parsed() const { return *parsed_; }

  std::span<const Field> fields() const { return fields_; }  // Those named common_* come first.
  std::span<const Field> own_fields() const;                 // Without those.
  const Field* find(std::string_view name) const;            // Null if there is none.

  // Whether the payload is this tracepoint's, and holds all its fields.
  bool is_whole(std::string_view payload) const;

 private:
  tep_event* parsed_;
  std::vector<Field> fields_;
};

}  // namespace perfhost::tracepoints
