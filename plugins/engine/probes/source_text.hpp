#pragma once

#include "engine/probes/source_index.hpp"
#include "engine/symbols/code/source_files.hpp"

namespace perfhost::probes {

// A source file of the unit. If `folder` is given, ever shorter ends of its path are tried there.
annotation::SourceFile open_source(SourceIndex& sources, const Entry& unit, std::string_view path,
                                   const std::string& folder);

// Nothing past the end, or if the file was refused. Throws Error if the file is missing.
std::optional<std::string> line_of(annotation::SourceFile& file, std::uint32_t number);

}  // namespace perfhost::probes
