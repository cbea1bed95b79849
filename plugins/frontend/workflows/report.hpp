#pragma once

#include <perfhost/host.hpp>

#include "frontend/options/report_options.hpp"

namespace perfhost::frontend {

void print_report(const Host& host, ReportRequest& request);

// -D. Throws UsageError unless the format is text.
void print_dump(const Host& host, const InputOptions& input, const std::string& format);

}  // namespace perfhost::frontend
