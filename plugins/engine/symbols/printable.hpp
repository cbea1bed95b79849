#pragma once

#include <string>

namespace perfhost::symbols {

// Names come from programs, which may put anything in them. This gives valid UTF-8, without the
// bytes that were none, and with '?' for each character that a terminal would act on.
std::string printable(std::string name);

}  // namespace perfhost::symbols
