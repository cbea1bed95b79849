#include "engine/capture/sample/rewriter.hpp"

#include <algorithm>

#include "engine/capture/waits/wait_plan.hpp"
#include "engine/sources/records/added_frames.hpp"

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
  if (settings.off_cpu == nullptr) return;
  waits_ = std::make_unique<Waits>(Waits::Setup{machine, events_, index_, stored_events(),
                                                *settings.off_cpu, *settings.link, describer_});
}

bool Rewriter::is_needed(std::span<const events::Event> events, const RewriteSettings& settings) {
  return settings.off_cpu != nullptr || unwinds_any(events);
}

std::vector<events::Event> Rewriter::stored_events() const {
  auto stored = events_;
  for (auto& event : stored) {
    if (is_unwound_live(event.attributes)) event.attributes = without_stack_copy(event.attributes);
    if (!settings_.keeps_switches) event.attributes.context_switch = 0;
  }
  if (settings_.off_cpu != nullptr) store_wait_events(stored);
  return stored;
}

std::string Rewriter::names() const {
  return unwinding_ ? describer_.describe_kernel_symbols(unwinding_->names.all()) : "";
}

std::string Rewriter::take_new_names() {
  return unwinding_ ? describer_.describe_kernel_symbols(unwinding_->names.take_new()) : "";
}

void Rewriter::play_sample(kernel::Record record, std::string& out) {
  const std::size_t start = out.size();
  if (waits_) {
    waits_->play_sample(record, [&](std::string& into) { own_->add(record, into); }, out);
    own_->forget_pieces();
  } else {
    own_->add(record, out);
  }
  if (const auto names = take_new_names(); !names.empty()) out.insert(start, names);
  own_->settle();
}

void Rewriter::play(kernel::Record record, std::uint64_t time, std::string& out) {
  const std::uint32_t type = record.type();
  if (type == PERF_RECORD_SAMPLE || type == stack_piece_record) {
    if (!own_) own_ = std::make_unique<Worker>(*this);
    return type == stack_piece_record ? own_->add(record, out) : play_sample(record, out);
  }
  if (unwinding_) unwinding_->maps.play(record, time);
  if (waits_) waits_->play_other(record, time, out);
  const bool is_switch = type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE;
  if (!is_switch || settings_.keeps_switches) out.append(record.data(), record.size());
}

void Rewriter::end_round(std::string& out) {
  if (!waits_) return;
  if (!own_) own_ = std::make_unique<Worker>(*this);
  waits_->look_for_stacks(own_->chains());
  own_->settle();
  out += take_new_names();
}

void Rewriter::take_waits_from(Rewriter& earlier) {
  if (!waits_) return;
  waits_->times().take_over(earlier.waits_->times());
  if (!unwinding_) return;
  boost::unordered_flat_set<std::uint64_t> used;
  waits_->times().for_each_sample([&](std::string_view sample) {
    const kernel::Words words(sample.data(), sample.size() / 8, kernel::ByteOrder::native);
    for (std::size_t index = 0; index < words.size(); ++index) {
      if (sources::is_made_up(words[index])) used.insert(words[index]);
    }
  });
  unwinding_->names.copy_from(earlier.unwinding_->names, used);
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
  if (waits_) waits_->settle(now, out);
}

}  // namespace perfhost::capture
