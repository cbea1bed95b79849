#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/model/core_types.hpp"
#include "engine/model/sample_source.hpp"
#include "engine/query/event_switch.hpp"
#include "engine/query/sample_filter.hpp"

namespace perfhost::tracepoints {
class Tracepoint;
class Tracepoints;
}  // namespace perfhost::tracepoints

namespace perfhost::query {

class BranchHistory;
class ProfileInterface;
class Quality;
class StackFilters;
class WallTime;

// Shows how far the reading is, for as long as it lives.
class Progress {
 public:
  virtual ~Progress() = default;

  virtual void set_done(std::uint64_t bytes) = 0;
  virtual void finish_reading() = 0;
};

// An open recording: the samples of a source that pass the filters, and what their ids stand for.
class Recording {
 public:
  // Gives a second source of the same samples. It is called at most once, and a stream has none.
  using Reopen = std::function<std::unique_ptr<model::SampleSource>(const model::ReadSettings&)>;

  explicit Recording(std::unique_ptr<model::SampleSource> source,
                     std::unique_ptr<Progress> progress = {}, Reopen reopen = {});
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  model::SampleSource& source() const { return *source_; }
  const Host& host() const { return source_->host(); }
  const model::Description& description() const { return source_->description(); }
  const std::string& name() const { return description().name; }
  std::string architecture() const;  // This machine's, if the recording does not say.
  model::Totals totals() const { return has_ended_ ? final_totals_ : source_->totals(); }
  std::uint64_t samples_given() const { return samples_given_; }  // By `next`.

  const std::vector<events::Event>& events() const {
    return merged_events_.empty() ? source_->events() : merged_events_;
  }
  // Whether another event has this one's samples, as its first copy or as the clock.
  bool is_merged_away(std::uint32_t event) const;
  const model::CoreTypes& core_types() const { return core_types_; }
  const model::Catalog& catalog() const { return source_->catalog(); }
  model::Names& names() { return source_->names(); }
  SampleFilter& filter() { return filter_; }
  EventSwitch& event_switch() { return switch_; }
  // Null unless stacks have branches in them.
  const BranchHistory* branch_history() const { return branch_history_.get(); }
  const perfhost_profile* profile();  // For plugins.

  tracepoints::Tracepoints& tracepoints();
  // Null unless the event is a tracepoint whose format the recording has.
  const tracepoints::Tracepoint* tracepoint(std::uint32_t event);

  bool has_stacks() const;
  bool has_branches() const;
  bool has_details() const;  // Anything for the columns of Details.

  // For a reader that learns only from the events what it needs. Call these before `next`.
  void ask_for_details() { settings().details = true; }
  void ask_for_quality();
  void leave_out_rejected() { settings().keeps_rejected = false; }
  void leave_out_stacks() { settings().stacks = false; }
  // Shows it each batch that `next` gives.
  using Observer = std::function<void(const model::Batch&)>;
  void observe(Observer observer) { observers_.push_back(std::move(observer)); }
  // Lets samples come as sums, in any order. See ReadSettings::sums.
  void allow_sums(model::ReadSettings::Distinguish distinguish = {});
  // The same within slots of time, from the next batch on.
  void sum_in_slots(std::uint64_t start, std::uint64_t width);
  model::ReadSettings& settings() const { return source_->settings(); }
  bool has_started() const { return has_started_; }
  // Whether the source is at work, and ids of code may be drafts.
  bool is_filling() const { return is_filling_; }

  // Valid until the next call. Null at the end.
  const model::Batch* next();

  // Null until the end, and unless it was asked for.
  const Quality* quality() const { return has_ended_ ? quality_.get() : nullptr; }

  // Ends the progress display, and warns of what the user should know about the result.
  void conclude();

 private:
  void start();
  void prepare_added_frames();
  bool fill();
  void advise(const Quality& quality);
  void apply_filter();
  void look_ahead();
  void name_merged_events();
  void apply_core_types();

  std::unique_ptr<model::SampleSource> source_;
  std::unique_ptr<Progress> progress_;
  Reopen reopen_;
  model::CoreTypes core_types_;
  std::vector<events::Event> merged_events_;  // Empty unless cores are merged.
  SampleFilter filter_;
  EventSwitch switch_;
  std::unique_ptr<tracepoints::Tracepoints> tracepoints_;
  std::unique_ptr<ProfileInterface> interface_;
  std::unique_ptr<WallTime> wall_time_;               // Null for most recordings.
  std::function<void(model::Batch&)> borrow_stacks_;  // Optional.
  std::unique_ptr<BranchHistory> branch_history_;
  std::unique_ptr<StackFilters> stack_filters_;
  std::vector<Observer> observers_;
  std::unique_ptr<Quality> quality_;
  model::Batch batch_;
  model::Batch scratch_;
  model::Totals final_totals_;
  std::uint64_t samples_given_ = 0;

  bool has_started_ = false;
  bool is_filling_ = false;
  bool has_ended_ = false;
};

}  // namespace perfhost::query
