#pragma once

#include "support/printable.hpp"

namespace perfhost::symbols {

using perfhost::printable;

}  // namespace perfhost::symbols
