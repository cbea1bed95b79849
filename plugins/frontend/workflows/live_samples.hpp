#pragma once

#include "engine/query/browsing/sample_store.hpp"
#include "engine/query/grouping/key_set.hpp"
#include "frontend/workflows/live_records.hpp"

namespace perfhost::frontend {

// Sums of samples that fade, and the recording that names them. A recording forgets no thread,
// file or stack, so one of these must give way to a new one at times.
class LiveSamples : public browsing::SampleStore {
 public:
  // Each refresh leaves 7/8 of a sample, and after this many what is left is dropped.
  static constexpr int fading_refreshes = 32;

  // Of the recording's tables.
  struct Size {
    std::size_t bytes;
    std::size_t loaded_files;
  };

  LiveSamples(const Host& host, const kernel::Machine& machine, const Stream& stream);

  // Takes records in time order. Their samples show after the next refresh.
  void add(std::string_view records);
  void refresh(bool drops_older);
  // Keeps samples apart that differ in these keys, which those from before cannot be.
  void distinguish_by(const std::vector<grouping::KeyProvider>& keys);

  int age() const { return age_; }  // In refreshes.
  Size size() const;

  query::Recording& recording() override { return recording_; }
  const browsing::SummedSamples& sums() const override { return shown_; }
  void replay(const Visitor& visit) const override { visit(shown_.examples(), shown_.weights()); }
  std::uint64_t unit() const override;
  std::vector<bool> sampled_events() override;

 private:
  void sum(const model::Batch& batch);

  std::optional<std::string_view> waiting_;  // What `add` has yet to hand over.
  LiveRecords records_;
  query::Recording recording_;
  std::optional<grouping::KeySet> sample_keys_;
  grouping::TupleId distinctions_ = 0;
  browsing::SummedSamples shown_;
  browsing::SummedSamples next_;
  int age_ = 0;
};

}  // namespace perfhost::frontend
