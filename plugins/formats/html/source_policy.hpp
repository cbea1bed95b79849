// Which files' text may go where. Debug information can name any file, as with `#line`.
#pragma once

#include <cstdint>
#include <filesystem>

namespace perfhost::html {

enum class Secrecy : std::uint8_t {
  not_source,      // Its text goes nowhere.
  private_source,  // Its text stays out of the page, even if source was asked for.
  source
};

// By the file that the path leads to, links followed.
Secrecy secrecy_of(const std::filesystem::path& path);

}  // namespace perfhost::html
