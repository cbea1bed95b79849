#pragma once

#include <perfhost/filter.hpp>
#include <set>

#include "engine/query/recording.hpp"

namespace perfhost::script {

// The ways to choose samples that only `script` has.
class SampleChoice {
 public:
  void declare(Options& options);
  // With --addr-range, the addresses leave the filter's symbols. Throws UsageError.
  void take_addresses(Filter& filter);
  // Throws if the recording has no calls for --graph-function.
  void check(const query::Recording& recording) const;

  bool is_given() const { return range_ || !functions_.empty(); }
  // It must see the rows in order, with their details.
  bool accepts(query::Recording& recording, const model::Batch& batch, std::uint32_t row);

 private:
  bool is_under_function(query::Recording& recording, const model::Batch& batch, std::uint32_t row);

  std::optional<std::uint64_t> range_;
  std::set<std::uint64_t> starts_;
  std::set<std::string, std::less<>> functions_;
  std::map<std::int32_t, std::uint32_t> depths_;  // Of its call, for each thread that is in one.
};

}  // namespace perfhost::script
