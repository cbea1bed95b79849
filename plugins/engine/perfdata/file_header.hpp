#pragma once

#include <optional>
#include <string>

#include "perfdata/input.hpp"
#include "perfdata/metadata.hpp"

namespace perfhost::perfdata {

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
