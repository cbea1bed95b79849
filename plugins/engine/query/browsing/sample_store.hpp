#pragma once

#include "engine/query/browsing/summed_samples.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::browsing {

// Samples in memory, which can be grouped any number of times.
class SampleStore {
 public:
  using Visitor = std::function<void(const model::Batch&, std::span<const Weight>)>;

  SampleStore() = default;
  SampleStore(const SampleStore&) = delete;
  SampleStore& operator=(const SampleStore&) = delete;
  virtual ~SampleStore() = default;

  // What the ids stand for. It is not to be read.
  virtual query::Recording& recording() = 0;

  // These serve every key but those on the sample or branch, which need `replay`.
  virtual const SummedSamples& sums() const = 0;
  virtual void replay(const Visitor& visit) const = 0;

  virtual std::uint64_t unit() const { return 1; }  // As in grouping::RowSettings.
  virtual std::vector<bool> sampled_events() = 0;
};

}  // namespace perfhost::browsing
