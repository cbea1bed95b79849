#pragma once

#include "boxes.hpp"

namespace perfhost::svg {

std::string draw(const std::vector<Box>& boxes, std::string_view title,
                 std::span<const Note> notes);

}  // namespace perfhost::svg
