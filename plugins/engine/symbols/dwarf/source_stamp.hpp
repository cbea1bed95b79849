#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string_view>
#include <vector>

namespace perfhost::symbols {

// What is known of a source file as it was compiled.
struct SourceStamp {
  struct Function {
    std::string_view name;
    std::uint32_t line = 0;
  };

  std::string_view md5;    // 16 bytes, or none.
  std::int64_t built = 0;  // No sooner than the build, in nanoseconds since 1970. 0 if unknown.
  std::vector<Function> functions;  // Some of those that it defines.
};

// Where each line starts, and then where the last ends.
std::vector<std::uint32_t> find_line_starts(std::string_view text);

// Why this text may not be what was compiled, to follow the file's name. Empty if nothing speaks
// against it. Give no time of change for a copy, whose date tells nothing.
std::string_view doubt_about_source(const SourceStamp& stamp, std::string_view text,
                                    std::optional<timespec> changed);

}  // namespace perfhost::symbols
