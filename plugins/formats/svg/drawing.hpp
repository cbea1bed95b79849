#pragma once

#include "boxes.hpp"

namespace perfhost::svg {

std::string draw(const std::vector<Box>& boxes, std::string_view title);

}  // namespace perfhost::svg
