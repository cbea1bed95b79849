#pragma once

#include <string>

#include "abi/records.hpp"

namespace perfhost::dump {

// A record that is no sample, from "PERF_RECORD_" to the end of its last line. Tools parse this.
std::string describe_record(kernel::Record record);

}  // namespace perfhost::dump
