#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <vector>

namespace perfhost {

// The file's name, and as many of its folders as make `parts`.
inline std::string_view tail_of(std::string_view path, std::size_t parts) {
  std::size_t slash = path.size();
  for (; parts != 0 && slash != path.npos; --parts)
    slash = slash == 0 ? path.npos : path.rfind('/', slash - 1);
  return path.substr(slash + 1);
}

// For each path, its shortest tail that no other has. Equal paths stay whole.
inline std::vector<std::string_view> distinct_tails(std::span<const std::string_view> paths) {
  std::vector<std::string_view> tails(paths.size());
  std::vector<std::size_t> open(paths.size());
  std::ranges::generate(open, [next = std::size_t{0}]() mutable { return next++; });
  for (std::size_t parts = 1; !open.empty(); ++parts) {
    std::map<std::string_view, std::size_t> uses;
    for (const std::size_t index : open) ++uses[tails[index] = tail_of(paths[index], parts)];
    std::erase_if(open, [&](std::size_t index) {
      return uses[tails[index]] == 1 || tails[index] == paths[index];
    });
  }
  return tails;
}

}  // namespace perfhost
