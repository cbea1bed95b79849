// What `record` keeps beside the samples on request: --kcore, --vmlinux and --debuginfod.
#pragma once

#include "frontend/options/record_options.hpp"

namespace perfhost::frontend {

// Before recording, so that no recording is made in vain.
void check_kept_files(const Host& host, const kernel::Machine& machine,
                      const RecordRequest& request);

// Once the recording is whole.
void keep_files(const Host& host, const kernel::Machine& machine, const RecordRequest& request,
                const capture::RecordResult& result);

}  // namespace perfhost::frontend
