#pragma once

#include "text/printable.hpp"

namespace perfhost::symbols {

using perfhost::printable;

}  // namespace perfhost::symbols
