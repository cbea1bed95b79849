#pragma once

#include <string>
#include <string_view>

namespace perfhost::config {

// "Section.Key" in lower case. Throws UsageError if no file could hold such a name.
std::string checked_name(std::string_view typed);

// The text of a perfconfig file with one value changed or added, and all else as it was.
std::string with_value(std::string text, const std::string& name, std::string_view value);

}  // namespace perfhost::config
