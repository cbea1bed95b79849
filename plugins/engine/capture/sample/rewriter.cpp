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
    : events_(std::move(events)), settings_(settings), describer_(machine, events_) {
  for (const auto& event : events_) index_.add(event);
  if (unwinds_any(events_))
    unwinding_ =
        std::make_unique<ChainContext>(settings.host, machine, settings.held_files, settings.link);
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

std::string Rewriter::names() const {
  return unwinding_ ? describer_.describe_kernel_symbols(unwinding_->names.all()) : "";
}

std::string Rewriter::take_new_names() {
  return unwinding_ ? describer_.describe_kernel_symbols(unwinding_->names.take_new()) : "";
}

void Rewriter::play(kernel::Record record, std::uint64_t time, std::string& out) {
  const std::uint32_t type = record.type();
  if (type == PERF_RECORD_SAMPLE || type == stack_piece_record) {
    if (!own_) own_ = std::make_unique<Worker>(*this);
    if (type == stack_piece_record) return own_->add(record, out);
    const std::size_t start = out.size();
    const bool is_held = blocked_ && index_.event_of(record) == settings_.blocking_event;
    std::string held;
    own_->add(record, is_held ? held : out);
    if (const auto names = take_new_names(); !names.empty()) out.insert(start, names);
    own_->settle();
    if (blocked_ && is_held) blocked_->hold(std::move(held));
    return;
  }
  if (unwinding_) unwinding_->maps.play(record, time);
  if (type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE) {
    if (blocked_) blocked_->play_switch(record, time, out);
    if (!settings_.keeps_switches) return;
  }
  if (blocked_ && type == PERF_RECORD_EXIT) blocked_->end(kernel::TaskRecord::parse(record).tid);
  if (blocked_ && type == PERF_RECORD_FORK) blocked_->begin(kernel::TaskRecord::parse(record).tid);
  out.append(record.data(), record.size());
}

void Rewriter::keep_past_from(std::uint64_t time) {
  if (unwinding_) unwinding_->maps.keep_past_from(time);
}

Rewriter::Worker::Worker(Rewriter& rewriter) : rewriter_(rewriter) {
  if (const auto& shared = rewriter.unwinding_) chains_.emplace(*shared);
}

void Rewriter::Worker::add(kernel::Record record, std::string& out) {
  if (record.type() == stack_piece_record) return pieces_.take(record);
  add(record, pieces_, unwind::Patience::for_files, out);
  pieces_.clear();
}

bool Rewriter::Worker::add(kernel::Record record, const StackPieces& pieces,
                           unwind::Patience patience, std::string& out) {
  const auto& events = rewriter_.events_;
  const std::uint32_t event =
      record.type() == PERF_RECORD_SAMPLE ? rewriter_.index_.event_of(record) : no_id;
  if (chains_ && event < events.size() && is_unwound_live(events[event].attributes)) {
    return chains_->rewrite(
        {record, events[event].attributes, rewriter_.index_.layout(event), pieces}, patience, out);
  }
  out.append(record.data(), record.size());
  return true;
}

void Rewriter::settle(std::uint64_t now, std::string& out) {
  if (blocked_) blocked_->settle(now, out);
}

}  // namespace perfhost::capture
