// Takes an event string apart, and knows no event. All views point into that string.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::events {

class Mistake : public std::runtime_error {
 public:
  Mistake(std::string_view place, const std::string& cause)
      : std::runtime_error(cause), place_(place.data()) {}

  // The cause, and then `text` with a mark under the place if the place lies in it.
  std::string shown_in(std::string_view text) const;

 private:
  const char* place_;
};

struct TermSyntax {
  std::string_view name;
  std::optional<std::string_view> value;
};

struct EventSyntax {
  std::string_view text;
  std::vector<std::string_view> words;  // Those between colons: "sched", "sched_switch", "u".
  std::string_view length;              // Of a breakpoint.
  std::optional<std::vector<TermSyntax>> terms;
  std::string_view modifiers;  // After the terms. Before them, they are among the words.
};

struct GroupSyntax {
  bool has_braces = false;  // Without them, it is one event.
  std::string_view name;
  std::vector<EventSyntax> events;
  std::string_view modifiers;
};

// These throw Mistake.
std::vector<GroupSyntax> parse_event_list(std::string_view text);
std::vector<TermSyntax> parse_terms(std::string_view text);
std::uint64_t number_of(std::string_view text);

// Decimal, or hexadecimal after 0x.
std::optional<std::uint64_t> to_number(std::string_view text, int base = 10);
std::string lower_case(std::string_view text);

}  // namespace perfhost::events
