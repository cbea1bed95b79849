#pragma once

#include "engine/capture/count/measurement.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::script {

// The field `metric`: the ratios that `stat` shows, of what a group has counted since its last
// sample.
class GroupMetrics {
 public:
  // Throws if no group's samples carry its counts.
  explicit GroupMetrics(const query::Recording& recording);

  // Each member has a row. Only the last row of a sample gets the lines, which have no start yet.
  // The batch must have its details.
  std::vector<std::string> lines_after(const model::Batch& batch, std::uint32_t row) const;

 private:
  std::map<std::uint32_t, std::vector<counts::CountedEvent>> groups_;  // By leader.
};

}  // namespace perfhost::script
