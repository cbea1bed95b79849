#pragma once

#include "engine/model/sample_source.hpp"

namespace perfhost::query {

// --branch-history: puts the branches that led to a sample between it and its callers, the latest
// first. Each is two frames: where it went, and then where it was.
class BranchHistory {
 public:
  explicit BranchHistory(model::SampleSource& source) : source_(source) {}

  // The CPU may instead have noted the call stack, which has no history.
  static bool is_recorded_by(const events::Event& event);

  // The batch needs its details.
  void apply(model::Batch& batch);

  // How the branch at a location went in all samples, such as " (predicted:97.5%, cycles:4)".
  std::string note_on(LocationId location) const;

 private:
  struct Outcomes {
    std::uint64_t predicted = 0;
    std::uint64_t mispredicted = 0;
    std::uint64_t timed = 0;
    std::uint64_t cycles = 0;
  };

  void count(const perfhost_branch& branch);

  model::SampleSource& source_;
  boost::unordered_flat_map<std::pair<FileId, std::uint64_t>, Outcomes> outcomes_;  // By address.
  std::vector<LocationId> frames_;  // Of the current sample, innermost first.
};

}  // namespace perfhost::query
