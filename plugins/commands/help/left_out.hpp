#pragma once

namespace perfhost {

// As LeftOut::instead_of.
const char* instead_of(const char* command, const char* word);

}  // namespace perfhost
