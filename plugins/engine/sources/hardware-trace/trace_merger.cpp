#include "engine/sources/hardware-trace/trace_merger.hpp"

#include <fmt/format.h>

namespace perfhost::hardware_trace {
namespace {

std::vector<Stream> make_streams(const Trace& trace, const perfdata::Input& input,
                                 const Survey& survey) {
  std::vector<Stream> streams;
  streams.reserve(survey.buffers().size());
  for (const auto& [ring, buffers] : survey.buffers()) streams.emplace_back(trace, input, buffers);
  return streams;
}

}  // namespace

TraceMerger::TraceMerger(const Host& host, perfdata::Reader& reader, const TraceInfo& info,
                         const symbols::Origin& origin, const TraceWishes& wishes)
    : reader_(reader),
      trace_(host, info, reader.metadata(), wishes.counts_cycles),
      choice_(wishes.itrace.empty()
                  ? ItraceOptions::usual(trace_.table().abilities, wishes.prefers_calls)
                  : ItraceOptions::parse(wishes.itrace)),
      survey_(reader, origin, trace_),
      events_(trace_, choice_, reader.metadata(), survey_.is_per_cpu()),
      streams_(make_streams(trace_, reader.input(), survey_)),
      scheduler_(context_, streams_, thread_count()) {
  for (const auto& event : events_.all) reader.add_event(event);
  for (std::size_t index = 0; index < streams_.size(); ++index) {
    waiting_.emplace(players_.emplace_back(playback_, index, streams_[index]).position(), index);
  }
}

std::unique_ptr<TraceMerger> TraceMerger::open(const Host& host, perfdata::Reader& reader,
                                               const symbols::Origin& origin,
                                               const TraceWishes& wishes) {
  const auto info = TraceInfo::find(reader.input(), reader.metadata());
  return info ? std::make_unique<TraceMerger>(host, reader, *info, origin, wishes) : nullptr;
}

std::span<const TraceItem> TraceMerger::next() {
  samples_.clear();
  bool has_stored = false;  // The reader's next batch takes the place of those.
  while (!samples_.is_full()) {
    if (stored_.empty() && !has_read_all_) {
      if (has_stored) break;
      stored_ = reader_.next();
      has_read_all_ = stored_.empty();
    }
    if (has_read_all_ && waiting_.empty()) break;
    if (has_read_all_) {
      play_first(never);
    } else if (!waiting_.empty() && waiting_.top().first < stored_.front().time) {
      play_first(stored_.front().time - 1);
    } else {
      pass_on(stored_.front());
      stored_ = stored_.subspan(1);
      has_stored = true;
    }
  }
  return samples_.items();
}

void TraceMerger::play_first(std::uint64_t until) {
  const std::size_t index = waiting_.top().second;
  waiting_.pop();
  if (!waiting_.empty()) {
    // Of two at the same time, the first stream goes on, however the batches fall.
    const auto [position, other] = waiting_.top();
    until = std::min(until, other < index ? position - 1 : position);
  }
  if (players_[index].play(until)) waiting_.emplace(players_[index].position(), index);
}

void TraceMerger::pass_on(const perfdata::TimedRecord& stored) {
  samples_.add(stored);
  const kernel::Record record(stored.bytes, kernel::ByteOrder::native);
  if (record.type() != PERF_RECORD_AUX || record.body().rest().size() < 24) return;
  const std::uint64_t flags = record.body().words(3)[2];
  if ((flags & PERF_AUX_FLAG_COLLISION) != 0) ++collisions_;
  if ((flags & PERF_AUX_FLAG_TRUNCATED) == 0) return;
  const std::uint32_t event = reader_.events().event_of(record);
  if (event == perfdata::EventIndex::unknown) return;
  constexpr std::uint32_t lost_code = 8;  // perf's.
  samples_.add_error(
      {lost_code, reader_.events().layout(event).trailer(record), 0, "Lost trace data"});
}

std::vector<std::string> TraceMerger::warnings() const {
  std::vector<std::string> all;
  const auto& decoder = trace_.decoder();
  if (choice_.instructions &&
      !decoder.can(PERFHOST_DECODER_INSTRUCTIONS | PERFHOST_DECODER_OPERATIONS)) {
    all.push_back(fmt::format("a trace by {} does not tell every instruction", decoder.name));
  }
  if (choice_.stack_size + choice_.branch_stack_size != 0 &&
      decoder.can(PERFHOST_DECODER_OPERATIONS)) {
    all.push_back(fmt::format("a trace by {} has no stacks or last branches", decoder.name));
  }
  if (collisions_ != 0) {
    all.push_back(fmt::format(
        "in {} of the trace's buffers, the CPU dropped samples while it followed a slow operation: "
        "record with a larger -c",
        collisions_));
  }
  if (const std::uint64_t count = samples_.error_count()) {
    all.push_back(
        fmt::format("{} instruction trace errors ('script --itrace=e' lists them)", count));
    for (const auto& cause : code_.why_missing())
      all.push_back("a traced file is missing: " + cause);
  }
  return all;
}

}  // namespace perfhost::hardware_trace
