#pragma once

#include <optional>
#include <string>

#include "engine/perfdata/input.hpp"
#include "engine/perfdata/metadata.hpp"

namespace perfhost::perfdata {

constexpr std::uint64_t largest_section = 256 << 20;

struct Damage {
  std::uint64_t offset = 0;
  std::string cause;
};

struct FileHeader {
  Metadata metadata;
  std::optional<Damage> damage;  // In the feature sections, which the samples can do without.
};

// Reads all that is outside the records. Throws if the input is no usable recording.
FileHeader read_file_header(Input& input);

}  // namespace perfhost::perfdata
