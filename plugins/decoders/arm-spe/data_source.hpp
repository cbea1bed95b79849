// Where a load found its data. Each family of cores has its own numbers for that.
#pragma once

#include "record.hpp"

namespace perfhost::spe {

enum class Encoding : std::uint8_t { unknown, neoverse, ampere, hisilicon };

// For a core with that main ID register.
Encoding encoding_of(std::uint64_t midr);

// A perf_mem_data_src, or 0 if the operation is neither a load nor a store.
std::uint64_t data_source_of(const Record& record, Encoding encoding);

}  // namespace perfhost::spe
