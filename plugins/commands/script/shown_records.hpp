#pragma once

#include <perfhost/options.hpp>
#include <set>

#include "abi/sample_layout.hpp"
#include "engine/model/batch.hpp"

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

// Whom a record is about, even if the recording has not mentioned that thread.
model::Thread subject_of(const model::OtherRecord& other, const model::Catalog& catalog);

}  // namespace perfhost::script
