#pragma once

#include "frontend/workflows/ipc_columns.hpp"

namespace perfhost::services {

// Its figures are those of `annotate`.
std::unique_ptr<frontend::IpcMeter> make_ipc_meter(query::Recording& recording);

}  // namespace perfhost::services
