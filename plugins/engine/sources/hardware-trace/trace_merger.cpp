#include "engine/sources/hardware-trace/trace_merger.hpp"

#include <fmt/format.h>

namespace perfhost::decoding {
namespace {

std::vector<Stream> make_streams(const Trace& trace, const perfdata::Input& input, Survey& survey) {
  std::vector<Stream> streams;
  streams.reserve(survey.buffers.size());
  for (const auto& [ring, buffers] : survey.buffers) streams.emplace_back(trace, input, buffers);
  return streams;
}

}  // namespace

DecodedRecords::DecodedRecords(const Host& host, perfdata::Reader& reader, const TraceInfo& info,
                               const Request& request)
    : reader_(reader),
      trace_(host, info, reader.metadata()),
      choice_(request.itrace.empty()
                  ? Choice::usual(trace_.table().abilities, request.prefers_calls)
                  : Choice::parse(request.itrace)),
      survey_(reader.input(), request.mapper),
      events_(trace_, choice_, reader.metadata(), survey_.is_per_cpu()),
      streams_(make_streams(trace_, reader.input(), survey_)),
      scheduler_(context_, streams_, request.threads) {
  for (const auto& event : events_.all) reader.add_event(event);
  for (std::size_t index = 0; index < streams_.size(); ++index) {
    waiting_.emplace(players_.emplace_back(stage_, index, streams_[index]).position(), index);
  }
}

std::span<const perfdata::TimedRecord> DecodedRecords::next() {
  writer_.clear();
  bool has_stored = false;  // The reader's next batch takes the place of those.
  while (!writer_.is_full()) {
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
  return writer_.records();
}

void DecodedRecords::play_first(std::uint64_t until) {
  const std::size_t index = waiting_.top().second;
  waiting_.pop();
  if (!waiting_.empty()) {
    // Of two at the same time, the first stream goes on, however the batches fall.
    const auto [position, other] = waiting_.top();
    until = std::min(until, other < index ? position - 1 : position);
  }
  if (players_[index].play(until)) waiting_.emplace(players_[index].position(), index);
}

void DecodedRecords::pass_on(const perfdata::TimedRecord& stored) {
  writer_.add(stored);
  const kernel::Record record(stored.bytes, kernel::ByteOrder::native);
  if (record.type() != PERF_RECORD_AUX || record.body().rest().size() < 24) return;
  if ((record.body().words(3)[2] & PERF_AUX_FLAG_TRUNCATED) == 0) return;
  const std::uint32_t event = reader_.events().event_of(record);
  if (event == perfdata::EventIndex::unknown) return;
  constexpr std::uint32_t lost_code = 8;  // perf's.
  writer_.add_error(
      {lost_code, reader_.events().layout(event).trailer(record), 0, "Lost trace data"});
}

std::vector<std::string> DecodedRecords::warnings() const {
  std::vector<std::string> all;
  const auto& decoder = trace_.decoder();
  if (choice_.instructions && !decoder.can(PERFHOST_DECODER_INSTRUCTIONS)) {
    all.push_back(fmt::format("a trace by {} does not tell every instruction", decoder.name));
  }
  if (const std::uint64_t count = writer_.error_count()) {
    all.push_back(
        fmt::format("{} instruction trace errors ('script --itrace=e' lists them)", count));
    for (const auto& cause : code_.why_missing())
      all.push_back("a traced file is missing: " + cause);
  }
  return all;
}

}  // namespace perfhost::decoding
