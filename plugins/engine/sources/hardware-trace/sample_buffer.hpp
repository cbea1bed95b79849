#pragma once

#include <perfhost/decoder.h>

#include <deque>
#include <span>
#include <variant>
#include <vector>

#include "engine/events/trace_error.hpp"
#include "engine/perfdata/stretch.hpp"
#include "engine/sources/hardware-trace/decoded_events.hpp"
#include "engine/sources/hardware-trace/itrace_options.hpp"
#include "engine/sources/hardware-trace/thread_flow.hpp"
#include "engine/sources/records/decoded_sample.hpp"

namespace perfhost::hardware_trace {

// Who is running, where and when.
struct Moment : kernel::Trailer {
  ThreadFlow* flow = nullptr;
};

using TraceItem = std::variant<sources::DecodedSample, perfdata::TimedRecord, events::TraceError>;

// A batch of a recording's own records, with the samples and errors of its trace among them.
class SampleBuffer {
 public:
  explicit SampleBuffer(const ItraceOptions& options)
      : options_(options), to_skip_(options.skipped) {}

  // Only the step's ip, target and flow count.
  void add_sample(const DecodedEvents::Slot& event, const Moment& moment, const perfhost_step& step,
                  std::uint64_t period = 1, std::string_view payload = {});
  void add_operation(const DecodedEvents::Slot& event, const Moment& moment,
                     const perfhost_step& step);
  void add_error(events::TraceError error);
  void add(const perfdata::TimedRecord& stored) { items_.emplace_back(stored); }

  // Once it is, there is still room for the samples of one step.
  bool is_full() const { return items_.size() >= most_items || end_ >= &words_[most_words]; }

  std::span<const TraceItem> items() const { return items_; }
  void clear();
  std::uint64_t error_count() const { return error_count_; }

 private:
  static constexpr std::size_t most_items = 512;
  static constexpr std::size_t most_words = 1 << 14;

  kernel::Words words_since(const std::uint64_t* start) const;
  kernel::Words keep_stack(const ThreadFlow& flow, std::uint64_t ip);
  kernel::Words keep_branches(const ThreadFlow& flow);
  std::string_view keep_payload(std::string_view payload);

  const ItraceOptions& options_;
  std::uint64_t to_skip_;
  std::uint64_t error_count_ = 0;
  std::vector<std::uint64_t> words_ = std::vector<std::uint64_t>(2 * most_words);
  std::uint64_t* end_ = words_.data();
  std::deque<sources::Access> accesses_;
  std::vector<TraceItem> items_;
};

}  // namespace perfhost::hardware_trace
