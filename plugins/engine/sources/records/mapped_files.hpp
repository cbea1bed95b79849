// What a mapping record alone tells of its file.
#pragma once

#include <perfhost/profile.h>

#include <algorithm>
#include <cstdint>
#include <string>

namespace perfhost::sources {

inline std::string base_name(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

inline std::string name_of_jit(std::int32_t pid) { return "[JIT] tid " + std::to_string(pid); }

// Both "/lib/modules/.../snd-pcm.ko.xz" and "[snd_pcm]" give "snd_pcm".
inline std::string module_name(std::string_view path) {
  auto name = base_name(path.starts_with('[') ? path.substr(1, path.size() - 2) : path);
  name = name.substr(0, name.rfind(".ko"));
  std::ranges::replace(name, '-', '_');
  return name;
}

inline std::uint64_t end_of(std::uint64_t start, std::uint64_t length) {
  return start + std::min(length, UINT64_MAX - start);
}

}  // namespace perfhost::sources
