#pragma once

#include "engine/sources/hardware-trace/decoded_events.hpp"
#include "engine/sources/hardware-trace/history.hpp"
#include "engine/sources/hardware-trace/thread_flow.hpp"
#include "engine/perfdata/order_queue.hpp"
#include "engine/perfdata/trace_error.hpp"

namespace perfhost::decoding {

// Who is running, where and when.
struct Moment : kernel::Trailer {
  ThreadFlow* flow = nullptr;
};

// Makes a batch of records, laid out as the kernel would.
class RecordWriter {
 public:
  explicit RecordWriter(const Choice& choice) : choice_(choice), to_skip_(choice.skipped) {}

  // Only the step's ip, target and flow count.
  void add_sample(const DecodedEvents::Slot& event, const Moment& moment, const perfhost_step& step,
                  std::uint64_t period = 1, std::string_view payload = {});
  void add_error(const perfdata::TraceError& error);
  void add(const perfdata::TimedRecord& stored) { records_.push_back(stored); }

  // Once it is, there is still room for two more.
  bool is_full() const { return records_.size() >= most_records || end_ >= &words_[most_words]; }
  const std::vector<perfdata::TimedRecord>& records() const { return records_; }
  void clear();
  std::uint64_t error_count() const { return error_count_; }

 private:
  static constexpr std::size_t most_records = 512;
  static constexpr std::size_t most_words = 1 << 14;

  void put(std::uint64_t word) { *end_++ = word; }
  void put_stack(const ThreadFlow& flow, std::uint64_t ip);
  void put_payload(std::string_view payload);
  void put_branches(const ThreadFlow& flow);

  const Choice& choice_;
  std::uint64_t to_skip_;
  std::uint64_t error_count_ = 0;
  std::vector<std::uint64_t> words_ =
      std::vector<std::uint64_t>(most_words + 2 * kernel::largest_record_size / 8);
  std::uint64_t* end_ = words_.data();
  std::vector<perfdata::TimedRecord> records_;
};

}  // namespace perfhost::decoding
