#pragma once

#include <perfhost/host.hpp>

#include "frontend/options/report_options.hpp"

namespace perfhost::frontend {

void print_report(const Host& host, ReportRequest& request);

}  // namespace perfhost::frontend
