#pragma once

#include "engine/query/browsing/sample_store.hpp"

namespace perfhost::browsing {

// A recording that is read once. It keeps 24 bytes of each sample, and its details if it has any.
class LoadedRecording : public SampleStore {
 public:
  explicit LoadedRecording(const std::function<query::Recording()>& open) : recording_(open()) {}

  void read();

  query::Recording& recording() override { return recording_; }
  const SummedSamples& sums() const override { return sums_; }
  void replay(const Visitor& visit) const override;
  std::vector<bool> sampled_events() override;

 private:
  // What a sample does not share with its example.
  struct Sample {
    std::uint32_t example;
    std::int32_t cpu;
    std::uint64_t time;
    std::uint64_t period;
  };

  struct Chunk {
    std::vector<Sample> samples;
    model::Details details;  // Its records are gone: their addresses only tell them apart.
    std::string payloads;
    std::vector<std::uint32_t> core_type;
    std::vector<perfhost_wait> wait;
    std::vector<std::uint64_t> sample_count;
  };

  void keep(const model::Batch& batch);

  query::Recording recording_;
  SummedSamples sums_;
  std::deque<Chunk> chunks_;
};

}  // namespace perfhost::browsing
