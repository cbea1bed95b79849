#include "engine/probes/name_filter.hpp"

#include <perfhost/plugin.hpp>

#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::probes {
namespace {

constexpr std::size_t longest_filter = 1000;  // It bounds the recursion too.

class FilterParser {
 public:
  explicit FilterParser(std::string_view text) : whole_(text), rest_(text) {}

  NameFilter parse() {
    auto filter = any_of();
    if (!TextScanner(rest_).rest().empty()) refuse();
    return filter;
  }

 private:
  NameFilter any_of() {
    auto left = all_of();
    if (!take('|')) return left;
    return [left, right = any_of()](const std::string& name) { return left(name) || right(name); };
  }

  NameFilter all_of() {
    auto left = term();
    if (!take('&')) return left;
    return [left, right = all_of()](const std::string& name) { return left(name) && right(name); };
  }

  NameFilter term() {
    if (take('!')) return [inner = term()](const std::string& name) { return !inner(name); };
    if (take('(')) {
      auto inner = any_of();
      if (!take(')')) refuse();
      return inner;
    }
    std::string glob(rest_.substr(0, rest_.find_first_of("&|() ")));
    if (glob.empty()) refuse();
    rest_.remove_prefix(glob.size());
    return [glob](const std::string& name) { return kernel::matches_glob(glob, name); };
  }

  bool take(char mark) {
    rest_ = TextScanner(rest_).rest();
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[noreturn]] void refuse() const {
    throw UsageError("expected globs joined by &, |, ! and (), not '" + std::string(whole_) + "'");
  }

  std::string_view whole_;
  std::string_view rest_;
};

// Leaves out template arguments and ABI tags. The brackets of an operator's name stay.
std::string without_decoration(std::string_view name) {
  std::string plain;
  int depth = 0;
  for (std::size_t index = 0; index < name.size(); ++index) {
    if (depth == 0 && plain.ends_with("operator")) {
      const auto symbol = name.substr(index, name.find_first_not_of("<>=-[]", index) - index);
      plain += symbol;
      index += symbol.size();
      if (index == name.size()) break;
    }
    if (name[index] == '<' || name[index] == '[') ++depth;
    if (depth == 0) plain += name[index];
    if (name[index] == '>' || name[index] == ']') --depth;
  }
  return plain.substr(0, plain.find_last_not_of(' ') + 1);
}

bool matches(std::string_view pattern, std::string_view text) {
  return pattern == text || (kernel::is_glob(pattern) &&
                             kernel::matches_glob(std::string(pattern), std::string(text)));
}

bool matches_end(std::string_view pattern, std::string_view text, std::string_view separator) {
  while (!matches(pattern, text)) {
    const auto next = text.find(separator);
    if (next == std::string_view::npos) return false;
    text.remove_prefix(next + separator.size());
  }
  return true;
}

}  // namespace

NameFilter parse_name_filter(std::string_view text) {
  if (text.size() > longest_filter) throw UsageError("a filter has at most 1000 characters");
  return FilterParser(text).parse();
}

bool names_function(const std::string& pattern, std::string_view function) {
  const bool is_rooted = pattern.starts_with("::");
  const auto wanted = std::string_view(pattern).substr(is_rooted ? 2 : 0);
  const auto names = [&](std::string_view name) {
    return is_rooted ? matches(wanted, name) : matches_end(wanted, name, "::");
  };
  if (function.find_first_of("<[") == std::string_view::npos) return names(function);
  // Else the end of "f<a::b>" could be taken for a function.
  return (wanted.find('<') != std::string_view::npos && names(function)) ||
         names(without_decoration(function));
}

std::string innermost_name(std::string_view function) {
  const auto plain = without_decoration(function);
  const auto scopes = plain.rfind("::");
  return scopes == std::string::npos ? plain : plain.substr(scopes + 2);
}

bool names_file(const std::string& pattern, std::string_view path) {
  return matches_end(std::string_view(pattern).substr(pattern.starts_with("./") ? 2 : 0), path,
                     "/");
}

}  // namespace perfhost::probes
