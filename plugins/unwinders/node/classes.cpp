#include "unwinders/node/classes.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace perfhost::node {
namespace {

using Text = std::u16string_view;

bool is_in_word(char16_t letter) {
  const int lower = letter | 0x20;
  return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') || letter == '_' ||
         letter == '$' || letter == '#' || (letter > 0xa0 && letter != 0xfeff);
}

bool is_among(Text token, std::initializer_list<Text> words) {
  return std::ranges::find(words, token) != words.end();
}

class Scanner {
 public:
  explicit Scanner(Text source) : source_(source) {}

  std::map<int, Text> run() {
    if (source_.starts_with(u"#!")) skip_past(u"\n");
    while (at_ < source_.size() && !open_.empty()) step();
    if (open_.size() != 1) members_.clear();
    return std::move(members_);
  }

 private:
  struct Bracket {
    char16_t letter = 0;  // A template's `${` is noted as '`'.
    bool is_condition = false;
    Text class_name = {};    // If this is its body.
    Text coming_class = {};  // Whose body is the next brace directly in this one.
  };

  void step() {
    const std::size_t start = at_;
    const char16_t letter = source_[at_++];
    if (letter <= ' ') return;
    if (letter == '/' && source_.substr(at_).starts_with(u'/')) return skip_past(u"\n");
    if (letter == '/' && source_.substr(at_).starts_with(u'*')) return ++at_, skip_past(u"*/");
    if (is_in_word(letter)) {
      while (at_ < source_.size() && is_in_word(source_[at_])) ++at_;
      take_word(source_.substr(start, at_ - start));
    } else {
      take_sign(letter);
    }
    last_ = {source_.substr(start, at_ - start), last_[0], last_[1]};
  }

  void take_word(Text word) {
    follows_value_ = true;
    if (last_[0] != u"class" || last_[1] == u".") return;
    open_.back().coming_class = word == u"extends" ? assigned_name() : word;
  }

  // In `name = class`.
  Text assigned_name() const {
    const bool is_assigned = last_[0] == u"class" && last_[1] == u"=" && !last_[2].empty();
    return is_assigned && is_in_word(last_[2].front()) ? last_[2] : Text();
  }

  bool follows_operator_word() const {
    return last_[1] != u"." &&
           is_among(last_[0], {u"return", u"typeof", u"case", u"in", u"of", u"void", u"delete",
                               u"throw", u"else", u"yield", u"await"});
  }

  void take_sign(char16_t letter) {
    const bool followed_value = std::exchange(follows_value_, false);
    const bool starts_pattern = letter == '/' && (!followed_value || follows_operator_word());
    if (letter == '"' || letter == '\'' || letter == '`' || starts_pattern) {
      skip_literal(letter);
    } else if (letter == '(') {
      if (const auto name = open_.back().class_name; !name.empty())
        members_[static_cast<int>(at_ - 1)] = name;
      open_.push_back({letter, is_among(last_[0], {u"if", u"while", u"for"}) && last_[1] != u"."});
    } else if (letter == '{') {
      const auto name = std::exchange(open_.back().coming_class, {});
      open_.push_back({.letter = letter, .class_name = name.empty() ? assigned_name() : name});
    } else if (letter == '[') {
      open_.push_back({letter});
    } else if (letter == ')' || letter == ']' || letter == '}') {
      close(letter);
    } else if (letter == '+' || letter == '-') {
      follows_value_ = at_ >= 2 && source_[at_ - 2] == letter;
    }
  }

  void close(char16_t letter) {
    const auto opened = open_.back();
    open_.pop_back();
    if (letter == '}' && opened.letter == '`') return skip_literal('`');
    if (opened.letter != (letter == ')' ? '(' : letter - 2)) open_.clear();
    follows_value_ = letter != '}' && !opened.is_condition;
  }

  // A string, a regular expression, or a template up to its next substitution.
  void skip_literal(char16_t end) {
    for (bool is_in_set = false; at_ < source_.size();) {
      const char16_t letter = source_[at_++];
      if (letter == '\\') {
        at_ += source_.substr(at_).starts_with(u"\r\n") ? 2U : 1U;
      } else if (letter == end && !is_in_set) {
        follows_value_ = true;
        return;
      } else if (end == '/' && (letter == '[' || letter == ']')) {
        is_in_set = letter == '[';
      } else if (end == '`' && letter == '$' && source_.substr(at_).starts_with(u'{')) {
        ++at_;
        open_.push_back({end});
        return;
      } else if (end != '`' && letter == '\n') {
        break;
      }
    }
    open_.clear();
  }

  void skip_past(Text end) {
    const auto found = source_.find(end, at_);
    at_ = found == Text::npos ? source_.size() : found + end.size();
  }

  Text source_;
  std::size_t at_ = 0;
  std::vector<Bracket> open_{1};  // The first stands for the script. Empty after a misreading.
  std::array<Text, 3> last_;      // Tokens, the latest first.
  bool follows_value_ = false;    // Then a slash divides.
  std::map<int, Text> members_;
};

}  // namespace

std::map<int, std::u16string_view> find_class_members(std::u16string_view source) {
  if (source.find(u"class") == Text::npos) return {};
  return Scanner(source).run();
}

}  // namespace perfhost::node
