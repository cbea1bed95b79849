#pragma once

#include <perfhost/analysis.hpp>
#include <perfhost/printer.hpp>
#include <string>
#include <vector>

namespace perfhost::frontend {

struct ExportRequest {
  std::vector<std::string> inputs;
  PrintSettings print{.format = ""};  // Without a format, the destination's ending chooses.
  Reading reading{.merges_cores = true};
};

void export_samples(const Host& host, ExportRequest request);

}  // namespace perfhost::frontend
