#pragma once

#include <cstdint>
#include <string>

namespace perfhost::script {

// A perf_mem_data_src, as in "|OP LOAD|LVL L1 or L1 hit|SNP None|TLB L2 miss|LCK No|BLK  N/A".
std::string describe_data_source(std::uint64_t source);

}  // namespace perfhost::script
