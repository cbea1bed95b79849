#include "engine/capture/sample/rewriter.hpp"

#include <algorithm>

namespace perfhost::capture {
namespace {

bool unwinds_any(std::span<const events::Event> events) {
  return std::ranges::any_of(events, is_unwound_live, &events::Event::attributes);
}

}  // namespace

Rewriter::Rewriter(const kernel::Machine& machine, std::vector<events::Event> events,
                   const RewriteSettings& settings)
    : events_(std::move(events)), settings_(settings) {
  for (const auto& event : events_) index_.add(event);
  if (unwinds_any(events_)) chains_.emplace(machine, events_, settings.held_files);
  if (settings.blocking_event)
    blocked_.emplace(events_.front().attributes, events_.front().ids.at(0));
}

bool Rewriter::is_needed(std::span<const events::Event> events, const RewriteSettings& settings) {
  return settings.blocking_event || unwinds_any(events);
}

std::vector<events::Event> Rewriter::stored_events() const {
  auto stored = events_;
  for (auto& event : stored) {
    if (is_unwound_live(event.attributes)) event.attributes = without_stack_copy(event.attributes);
    if (!settings_.keeps_switches) event.attributes.context_switch = 0;
  }
  if (settings_.blocking_event) {
    // Its samples become the clock's, and so do any records of their loss.
    const auto blocking = stored.begin() + *settings_.blocking_event;
    stored.front().ids.insert(stored.front().ids.end(), blocking->ids.begin(), blocking->ids.end());
    stored.erase(blocking);
  }
  return stored;
}

std::uint64_t Rewriter::time_of(kernel::Record record) const {
  const std::uint32_t event = index_.event_of(record);
  if (event == perfdata::EventIndex::unknown) return 0;
  const auto& layout = index_.layout(event);
  return record.type() == PERF_RECORD_SAMPLE ? layout.time(record) : layout.trailer_time(record);
}

void Rewriter::play(kernel::Record record, std::uint64_t time, std::string& out) {
  const std::uint32_t type = record.type();
  if (type == PERF_RECORD_SAMPLE) {
    const std::uint32_t event = index_.event_of(record);
    if (!blocked_ || event != settings_.blocking_event) return add_sample(record, event, out);
    auto& blocked = *blocked_;
    std::string sample;
    add_sample(record, event, sample);
    return blocked.hold(std::move(sample));
  }
  if (chains_) chains_->play(record);
  if (type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE) {
    if (blocked_) blocked_->play_switch(record, time, out);
    if (!settings_.keeps_switches) return;
  }
  if (blocked_ && type == PERF_RECORD_EXIT) blocked_->end(kernel::TaskRecord::parse(record).tid);
  if (blocked_ && type == PERF_RECORD_FORK) blocked_->begin(kernel::TaskRecord::parse(record).tid);
  out.append(record.data(), record.size());
}

void Rewriter::add_sample(kernel::Record sample, std::uint32_t event, std::string& out) {
  if (chains_ && event < events_.size() && is_unwound_live(events_[event].attributes)) {
    chains_->rewrite(sample, event, index_.layout(event), out);
  } else {
    out.append(sample.data(), sample.size());
  }
}

void Rewriter::settle(std::uint64_t now, std::string& out) {
  if (blocked_) blocked_->settle(now, out);
}

}  // namespace perfhost::capture
