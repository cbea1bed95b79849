#include "editing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/plugin.hpp>

#include "perfconfig/syntax.hpp"

namespace perfhost::config {
namespace {

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) == std::string_view::npos) {
      result += letter;
    } else {
      result += {'\\', perfconfig::escape_letters[perfconfig::escaped_letters.find(letter)]};
    }
  }
  return result;
}

std::string spelled(std::string_view value) {
  const auto text = escaped(value, perfconfig::escaped_letters);
  const bool needs_quotes = value.empty() || value.front() == ' ' || value.back() == ' ' ||
                            value.find("  ") != std::string_view::npos ||
                            value.find_first_of("#;'") != std::string_view::npos;
  return needs_quotes ? '"' + text + '"' : text;
}

std::string header_of(std::string_view section) {
  const auto dot = section.find('.');
  if (dot == std::string_view::npos) return fmt::format("[{}]", section);
  return fmt::format("[{} \"{}\"]", section.substr(0, dot),
                     escaped(section.substr(dot + 1), "\"\\"));
}

std::string line_break_of(std::string_view text) {
  return text.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
}

template <typename Part>
const Part* last_named(const std::vector<Part>& parts, std::string_view name) {
  const auto found = std::ranges::find(parts.rbegin(), parts.rend(), name, &Part::name);
  return found != parts.rend() ? &*found : nullptr;
}

}  // namespace

std::string checked_name(std::string_view typed) {
  const auto is_word = [](std::string_view word) {
    return !word.empty() && std::ranges::all_of(word, perfconfig::is_name_letter);
  };
  auto name = perfconfig::lower_case(typed);
  const auto key = name.substr(name.rfind('.') + 1);
  if (key == name || !is_word(name.substr(0, name.find('.'))) || !is_word(key) ||
      key.front() < 'a' || name.find_first_of("\r\n") != std::string::npos) {
    throw UsageError(fmt::format("expected a name such as report.children, not '{}'", typed));
  }
  return name;
}

std::string with_value(std::string text, const std::string& name, std::string_view value) {
  if (value.find('\r') != std::string_view::npos) {
    throw UsageError("a value cannot hold a carriage return");
  }
  const auto document = perfconfig::parse(text);
  if (const auto* old = last_named(document.assignments, name)) {
    return text.replace(old->value_begin, old->value_end - old->value_begin,
                        (old->has_equals ? "" : " = ") + spelled(value));
  }
  const auto dot = name.rfind('.');
  const auto section_name = name.substr(0, dot);
  const auto line = name.substr(dot + 1) + " = " + spelled(value);
  const auto line_break = line_break_of(text);
  if (const auto* section = last_named(document.sections, section_name)) {
    // A last line that ends in a backslash would swallow the new one.
    const bool continues = section->end == text.size() && text.ends_with('\\');
    return text.insert(section->end,
                       (continues ? line_break : "") + line_break + section->indent + line);
  }
  while (!text.empty() && !text.ends_with(line_break + line_break)) text += line_break;
  return text + header_of(section_name) + line_break + '\t' + line + line_break;
}

}  // namespace perfhost::config
