#pragma once

#include <string>

#include "os/file_descriptor.hpp"

namespace perfhost::kernel {

// A mount that is in no folder, so nobody else sees it, and it ends with the descriptor. That is
// not open without the privilege. While it is, Tracefs falls back on it.
FileDescriptor mount_own_tracefs();

std::string root_of_own_tracefs();  // Empty if this process holds none.

}  // namespace perfhost::kernel
