// The languages whose functions have a colour of their own.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost {

enum class Language : std::uint8_t { python, java, node };

// Those of their unwinders, in the same order.
constexpr auto language_names = std::to_array<std::string_view>({"python", "java", "node"});

constexpr std::string_view name_of(Language language) {
  return language_names.at(static_cast<std::size_t>(language));
}

// The frames that an unwinder adds are in a file of its name, such as "[python]".
constexpr std::optional<Language> language_of(std::string_view path) {
  if (!path.starts_with('[') || !path.ends_with(']')) return std::nullopt;
  for (std::size_t index = 0; index < language_names.size(); ++index) {
    if (path.substr(1, path.size() - 2) == language_names.at(index))
      return static_cast<Language>(index);
  }
  return std::nullopt;
}

}  // namespace perfhost
