#include "engine/capture/sample/event_trigger.hpp"

#include <sys/epoll.h>

#include <array>

namespace perfhost::capture {

EventTrigger::EventTrigger(const kernel::Machine& machine, std::vector<events::EventRequest> events,
                           const Target& target, bool inherits)
    : requests_(std::move(events)), wakeups_(epoll_create1(EPOLL_CLOEXEC)) {
  if (!wakeups_) kernel::throw_errno("epoll_create1");
  for (auto& event : requests_) {
    if (event.tool != events::Tool::none)
      throw UsageError("'" + event.name + "' can be counted with stat, but not waited for");
    auto& attributes = event.attributes;
    if (!event.sampling.fixes_rate) {
      attributes.freq = 0;
      attributes.sample_period = 1;
    }
    attributes.sample_type = PERF_SAMPLE_TID;
    attributes.wakeup_events = 1;
    attributes.inherit =
        inherits && target.kind != Target::Kind::threads && target.cpus.front() != kernel::any_cpu;
    attributes.enable_on_exec = target.kind == Target::Kind::workload;
  }
  const auto sites_of = [&](const events::EventRequest& event) { return target.sites_of(event); };
  opened_ = open_events(machine, requests_, {OpeningPolicy::Purpose::sampling, sites_of});
  for (const auto& opened : opened_) {
    for (std::size_t index = 0; index < opened.counters.size(); ++index)
      connect(opened.counters[index], opened.sites[index]);
  }
}

void EventTrigger::connect(const kernel::Counter& counter, kernel::Site site) {
  const int key = site.cpu != kernel::any_cpu ? site.cpu : -site.tid;
  if (const auto ring = rings_.find(key); ring != rings_.end()) {
    counter.share_buffer_of(*ring->second.owner);
  } else {
    rings_.emplace(key, Ring{&counter, kernel::RingBuffer(counter.descriptor(), 1)});
  }
  // By its edges, since the counter of a thread that has ended stays ready.
  epoll_event wanted{.events = EPOLLIN | EPOLLET};
  if (epoll_ctl(wakeups_.get(), EPOLL_CTL_ADD, counter.descriptor(), &wanted) != 0)
    kernel::throw_errno("epoll_ctl");
}

bool EventTrigger::take_firing() {
  std::array<epoll_event, 64> seen{};
  epoll_wait(wakeups_.get(), seen.data(), seen.size(), 0);
  std::string records;
  for (auto& [key, ring] : rings_) ring.buffer.drain_into(records);
  bool has_fired = false;
  kernel::for_each_record(records, [&](kernel::Record record) {
    has_fired = has_fired || record.type() == PERF_RECORD_SAMPLE;
  });
  return has_fired;
}

}  // namespace perfhost::capture
