#pragma once

#include <perfhost/options.hpp>
#include <set>

#include "abi/sample_layout.hpp"
#include "engine/model/process_history.hpp"

namespace perfhost::script {

// The types of record that --show-mmap-events and its fellows ask for.
class RecordChoice {
 public:
  void declare(Options& options);

  bool empty() const { return types_.empty(); }
  bool contains(std::uint32_t type) const { return types_.contains(type); }

 private:
  std::set<std::uint32_t> types_;
};

// Follows the names of threads, to say whom each record is about.
class RecordSubjects {
 public:
  // To be called for every record that is no sample, in order.
  const model::Thread& follow(kernel::Record record, const kernel::Trailer& origin);

 private:
  model::Catalog catalog_;
  model::TaskTable tasks_{catalog_};
};

}  // namespace perfhost::script
