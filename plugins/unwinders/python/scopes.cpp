#include "scopes.hpp"

#include <algorithm>

namespace perfhost::python {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t deepest_scope = 100;  // Python's own limit.
constexpr std::size_t longest_prefix = 4096;

std::size_t end_of_string(std::string_view text, std::size_t start) {
  const bool is_long = text.substr(start, 3) == std::string(3, text[start]);
  const auto quote = text.substr(start, is_long ? 3 : 1);
  for (std::size_t at = start + quote.size(); at < text.size(); ++at) {
    if (text.substr(at).starts_with(quote)) return at + quote.size();
    if (text[at] == '\n' && !is_long) return at;
    if (text[at] == '\\') at += text.substr(at + 1).starts_with("\r\n") ? 2 : 1;
  }
  return text.size();
}

// With its line feed. A statement goes on inside brackets and strings, and after a backslash.
std::string_view first_statement(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if (letter == '\n' && depth <= 0) return text.substr(0, at + 1);
    if (letter == '(' || letter == '[' || letter == '{') ++depth;
    if (letter == ')' || letter == ']' || letter == '}') --depth;
    if (letter == '"' || letter == '\'') {
      at = end_of_string(text, at);
    } else if (letter == '#') {
      at = text.find('\n', at);
    } else {
      at += letter != '\\' ? 1 : text.substr(at + 1).starts_with("\r\n") ? 3 : 2;
    }
  }
  return text;
}

std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const auto word = text.substr(0, text.find_first_of(" \t\r\n(:"));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace

Scopes::Scopes(std::string_view source) {
  if (source.starts_with("\xef\xbb\xbf")) source.remove_prefix(3);
  struct Open {
    std::size_t indent;
    std::uint32_t prefix;
  };
  std::vector<Open> open;
  for (std::uint32_t next_line = 1; !source.empty();) {
    const auto text = first_statement(source);
    source.remove_prefix(text.size());
    const std::uint32_t line = next_line;
    next_line += static_cast<std::uint32_t>(std::ranges::count(text, '\n'));
    // Python refuses tabs and blanks where their widths would matter.
    const std::size_t indent = text.find_first_not_of(" \t\f\r\n");
    if (indent == npos || text[indent] == '#') continue;
    while (!open.empty() && open.back().indent >= indent) open.pop_back();

    auto rest = text.substr(indent);
    auto keyword = take_word(rest);
    if (keyword == "async") keyword = take_word(rest);
    const bool opens = keyword == "def" || keyword == "class";
    const std::string defines(opens ? take_word(rest) : keyword.starts_with('@') ? "@" : "");
    const std::uint32_t prefix = open.empty() ? 0 : open.back().prefix;
    statements_.push_back(
        {line, prefix, defines, text.find("lambda") != npos, text.find("for") != npos});
    if (!opens) continue;
    if (open.size() == deepest_scope || prefixes_[prefix].size() > longest_prefix) break;
    open.push_back({indent, static_cast<std::uint32_t>(prefixes_.size())});
    prefixes_.push_back(prefixes_[prefix] + defines + (keyword == "def" ? ".<locals>." : "."));
  }
}

std::string Scopes::qualify(std::string_view name, std::uint32_t first_line) const {
  auto found = std::ranges::upper_bound(statements_, first_line, {}, &Statement::line);
  if (found == statements_.begin()) return std::string(name);
  --found;
  bool is_there = false;
  if (name.starts_with('<')) {
    const bool may_have_it = name == "<lambda>" ? found->has_lambda : found->has_for;
    is_there = may_have_it && name != "<module>" && found->defines.empty();
  } else {
    // A definition starts at its first decorator.
    const auto defined = std::find_if(found, statements_.end(),
                                      [](const Statement& each) { return each.defines != "@"; });
    is_there = defined != statements_.end() && defined->defines == name;
  }
  return (is_there ? prefixes_[found->prefix] : "") + std::string(name);
}

}  // namespace perfhost::python
