#pragma once

#include "engine/capture/count/stat_reader.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::script {

// Prints each round of `stat record` in perf's layout: a line for each event, thread and CPU.
class CountPrinter {
 public:
  explicit CountPrinter(query::Recording& recording)
      : recording_(recording), rounds_(recording.reader()) {}

  void print(const model::Batch& batch);

 private:
  void print_round();

  query::Recording& recording_;
  counts::RoundReader rounds_;
  bool has_heading_ = false;
};

}  // namespace perfhost::script
