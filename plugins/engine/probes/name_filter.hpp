#pragma once

#include <functional>
#include <string>

namespace perfhost::probes {

using NameFilter = std::function<bool(const std::string& name)>;

// Globs, joined by '&', '|', '!' and parentheses. Throws UsageError.
NameFilter parse_name_filter(std::string_view text);

// Whether a pattern names a function, which it does without the outer scopes and the template
// arguments too. One that starts with "::" must give all the scopes.
bool names_function(const std::string& pattern, std::string_view function);

// "find" for "std::map<int, long>::find<char>".
std::string innermost_name(std::string_view function);

// Whether the pattern is the path, or its last components.
bool names_file(const std::string& pattern, std::string_view path);

}  // namespace perfhost::probes
