#pragma once

#include "os/output_file.hpp"

namespace perfhost::exporting {

using PendingFile = kernel::OutputFile;

}  // namespace perfhost::exporting
