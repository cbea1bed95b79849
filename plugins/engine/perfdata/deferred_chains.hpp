// From Linux 6.19, a sample in the kernel may end its call chain with a cookie. The user's frames
// follow in a record of their own when the thread returns to user space.
#pragma once

#include <deque>
#include <map>
#include <span>

#include "engine/perfdata/event_index.hpp"
#include "engine/perfdata/stretch.hpp"

namespace perfhost::perfdata {

constexpr std::uint32_t deferred_chain_record = 22;

bool defers_chains(const perf_event_attr& attributes);
perf_event_attr without_deferring(perf_event_attr attributes);

// Makes those samples whole. What follows one waits with it, so that the order holds.
class DeferredChains {
 public:
  DeferredChains(const EventIndex& events, kernel::ByteOrder order)
      : events_(events), order_(order) {}

  void add(std::span<const TimedRecord> records);
  // Lets go of the samples whose frames never came.
  void finish();
  // Valid until the next call.
  std::span<const TimedRecord> take();

 private:
  struct Entry {
    std::uint64_t time;
    std::string bytes;
    std::optional<std::uint64_t> cookie;  // Set while it waits.
  };
  struct Thread {
    std::vector<Entry*> waiting;
    std::vector<Entry> parked;  // They waited too long, and will come late.
    std::optional<std::uint64_t> last_cookie;
    std::string last_frames;
  };

  Entry& push(Entry entry);
  void add_sample(kernel::Record sample, std::uint64_t time);
  void add_frames(kernel::Record record);
  void join(Entry& entry, const Thread& thread) const;
  void release(Thread& thread);
  void park_first();

  const EventIndex& events_;
  kernel::ByteOrder order_;
  std::deque<Entry> queue_;
  std::size_t queued_bytes_ = 0;
  std::map<std::int32_t, Thread> threads_;
  std::vector<Entry> taken_;
  std::vector<TimedRecord> batch_;
};

}  // namespace perfhost::perfdata
