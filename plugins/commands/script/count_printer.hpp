#pragma once

#include "engine/capture/count/stat_reader.hpp"
#include "engine/query/recording.hpp"
#include "engine/sources/perf/perf_source.hpp"

namespace perfhost::script {

// Prints each round of `stat record` in perf's layout: a line for each event, thread and CPU.
class CountPrinter {
 public:
  explicit CountPrinter(query::Recording& recording) : recording_(recording) {
    if (const auto* reader = sources::reader_of(recording.source())) rounds_.emplace(*reader);
  }

  void print(const model::Batch& batch);

 private:
  void print_round(const counts::RoundReader& rounds);

  query::Recording& recording_;
  std::optional<counts::RoundReader> rounds_;
  bool has_heading_ = false;
};

}  // namespace perfhost::script
