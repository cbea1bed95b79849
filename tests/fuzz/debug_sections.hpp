#pragma once

#include "targets.hpp"

namespace perfhost::fuzz {

bool parse_compressed_section(std::string_view input);
Seeds compressed_section_seeds();
bool parse_package_index(std::string_view input);
Seeds package_index_seeds();
bool parse_range_lists(std::string_view input);
Seeds range_list_seeds();
bool parse_supplementary(std::string_view input);
Seeds supplementary_seeds();
bool parse_archive(std::string_view input);
Seeds archive_seeds();

}  // namespace perfhost::fuzz
