#include "engine/events/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <functional>

namespace perfhost::events {
namespace {

class EventParser {
 public:
  explicit EventParser(std::string_view text) : rest_(text) {}

  std::vector<GroupSyntax> list() {
    std::vector<GroupSyntax> groups;
    do groups.push_back(group());
    while (take(','));
    expect_end();
    return groups;
  }

  std::vector<TermSyntax> bare_terms() {
    auto all = terms();
    expect_end();
    return all;
  }

 private:
  GroupSyntax group() {
    const auto start = rest_;
    GroupSyntax group{.has_braces = true, .name = word()};
    const auto brace = rest_;
    if (!take('{')) {
      rest_ = start;
      return {.events = {event()}};
    }
    do group.events.push_back(event());
    while (take(','));
    if (!take('}')) fail_to_close(brace, '}');
    if (take(':')) group.modifiers = required_word("modifiers");
    return group;
  }

  EventSyntax event() {
    skip_blanks();
    const auto start = rest_;
    EventSyntax event{.words = {word()}};
    if (rest_.starts_with('{')) throw Mistake(rest_, "a group cannot hold a group");
    if (event.words.front().empty()) throw Mistake(rest_, "expected an event");
    const bool is_breakpoint = event.words.front() == "mem";
    while (take(':')) {
      event.words.push_back(required_word(is_breakpoint ? "an address" : "a name or modifiers"));
      const bool length_follows = rest_.size() > 1 && rest_[0] == '/' && is_digit(rest_[1]);
      if (is_breakpoint && event.words.size() == 2 && length_follows && take('/')) {
        event.length = word();
      }
    }
    if (const auto slash = rest_; take('/')) {
      event.terms = terms();
      if (!take('/')) fail_to_close(slash, '/');
      event.modifiers = take(':') ? required_word("modifiers") : word();
    }
    event.text = start.substr(0, start.size() - rest_.size());
    event.text = event.text.substr(0, event.text.find_last_not_of(blanks) + 1);
    return event;
  }

  std::vector<TermSyntax> terms() {
    std::vector<TermSyntax> all;
    skip_blanks();
    if (rest_.empty() || rest_.starts_with('/')) return all;
    do {
      auto& term = all.emplace_back(TermSyntax{required_word("a term")});
      if (take('=')) term.value = value();
    } while (take(','));
    return all;
  }

  std::string_view value() {
    const auto quote = rest_;
    if (!take('\'')) {
      const auto text = until(" \t\r\n,/{}");
      if (text.empty()) throw Mistake(rest_, "expected a value");
      return text;
    }
    const auto text = until("'");
    if (!take('\'')) fail_to_close(quote, '\'');
    if (text.empty()) throw Mistake(quote, "expected a value");
    return text;
  }

  std::string_view word() { return until(" \t\r\n,/{}:='"); }

  std::string_view required_word(std::string_view what) {
    const auto text = word();
    if (text.empty()) throw Mistake(rest_, "expected " + std::string(what));
    return text;
  }

  std::string_view until(std::string_view delimiters) {
    skip_blanks();
    const auto text = rest_.substr(0, rest_.find_first_of(delimiters));
    rest_.remove_prefix(text.size());
    return text;
  }

  bool take(char letter) {
    skip_blanks();
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks), rest_.size()));
  }

  void expect_end() const {
    if (!rest_.empty()) throw Mistake(rest_, "expected a comma or the end");
  }

  [[noreturn]] void fail_to_close(std::string_view opening, char closing) const {
    if (rest_.empty()) throw Mistake(opening, fmt::format("no '{}' closes this", closing));
    throw Mistake(rest_, fmt::format("expected a comma or '{}'", closing));
  }

  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

  static constexpr std::string_view blanks = " \t\r\n";
  std::string_view rest_;
};

}  // namespace

std::string Mistake::shown_in(std::string_view text) const {
  constexpr std::size_t context = 60;
  const std::less<> before;
  if (before(place_, text.data()) || before(text.data() + text.size(), place_)) return what();
  const auto offset = static_cast<std::size_t>(place_ - text.data());
  const std::size_t start = offset - std::min(offset, context);
  std::string excerpt(text.substr(start, 2 * context));
  std::ranges::replace_if(excerpt, [](unsigned char letter) { return letter < ' '; }, ' ');
  return fmt::format("{}\n  {}\n  {:>{}}", what(), excerpt, '^', offset - start + 1);
}

std::vector<GroupSyntax> parse_event_list(std::string_view text) {
  return EventParser(text).list();
}
std::vector<TermSyntax> parse_terms(std::string_view text) {
  return EventParser(text).bare_terms();
}

std::optional<std::uint64_t> to_number(std::string_view text, int base) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
    base = 16;
  }
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::uint64_t number_of(std::string_view text) {
  if (const auto value = to_number(text)) return *value;
  throw Mistake(text, fmt::format("expected a number of at most 64 bits, not '{}'", text));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

}  // namespace perfhost::events
