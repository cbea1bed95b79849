// A recording in the form of `perf data convert --to-json`.
#pragma once

#include "engine/query/recording.hpp"
#include "json_writer.hpp"

namespace perfhost::data {

struct Conversion {
  bool with_records = false;  // Those that are no samples.
  bool in_wall_time = false;
};

// Gives the number of samples.
std::uint64_t write_perf_json(query::Recording& recording, const Conversion& conversion,
                              JsonWriter& json);

}  // namespace perfhost::data
