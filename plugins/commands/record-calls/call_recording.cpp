#include "call_recording.hpp"

#include <cstring>
#include <map>

#include "engine/capture/sample/sampling_plan.hpp"
#include "engine/events/wait_events.hpp"
#include "engine/perfdata/feature_index.hpp"
#include "engine/rewrite/output.hpp"
#include "probe_hits.hpp"
#include "support/call_event.hpp"

namespace perfhost::calls {
namespace {

using kernel::ByteOrder;
using kernel::Record;
using SlowTimes = std::map<std::int32_t, Periods>;  // By thread.

SlowTimes find_slow_times(const Conversion& conversion, const Periods& gaps, CallCounts& counts) {
  if (!conversion.slower_than) return {};
  std::map<std::int32_t, std::vector<Range>> calls;
  CallMatcher matcher(gaps);
  ProbeHits(conversion.input, conversion.group)
      .play(
          [&](const Hit& hit, std::int32_t /*cpu*/) {
            const auto call = matcher.take(hit);
            if (!call || call->duration() <= *conversion.slower_than) return;
            ++counts.slow;
            if (call->tid != 0) calls[call->tid].push_back(call->time);
          },
          [](Record /*record*/, std::uint64_t /*time*/) {});
  SlowTimes times;
  for (auto& [tid, ranges] : calls) times[tid] = Periods(std::move(ranges));
  return times;
}

// It takes the place of both events of probes, and so owns their other records too.
events::Event make_call_event(const ProbeHits& hits, const std::string& function) {
  const auto& events = hits.reader().metadata().events;
  auto event = events.at(hits.entry_index());
  event.name = std::string(call_event_prefix) + function;
  auto& attributes = event.attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_type &= ~std::uint64_t{PERF_SAMPLE_RAW};
  attributes.sample_type |= PERF_SAMPLE_WEIGHT;
  if (hits.exit_index() >= events.size()) return event;
  const auto& exit = events[hits.exit_index()];
  event.ids.insert(event.ids.end(), exit.ids.begin(), exit.ids.end());
  if (exit.attributes.task) capture::take_over_tracking(attributes, exit.attributes);
  return event;
}

void copy_header(const ProbeHits& hits, const events::Event& calls, rewrite::Output& output) {
  const auto& metadata = hits.reader().metadata();
  for (std::uint32_t index = 0; index < metadata.events.size(); ++index) {
    if (index != hits.exit_index())
      output.add_event(index == hits.entry_index() ? calls : metadata.events[index]);
  }
  const auto& input = hits.reader().input();
  for (const auto& [feature, section] : read_feature_index(input, metadata)) {
    std::string content(section.size, '\0');
    content.resize(input.file.read_at(content, section.offset));
    output.add_feature(feature, std::move(content));
  }
}

std::string sample_for(Call call, const kernel::SampleLayout& layout, std::uint64_t id) {
  auto sample = std::move(call.entry_record);
  const std::uint64_t weight = call.duration();
  sample.append(reinterpret_cast<const char*>(&weight), sizeof(weight));
  const auto size = static_cast<std::uint16_t>(sample.size());
  std::memcpy(&sample[offsetof(perf_event_header, size)], &size, sizeof(size));
  layout.restamp(sample.data(), id, call.time.last, call.own_time);
  return sample;
}

// Passes on the samples inside slow calls, and all other records.
class SlowFilter {
 public:
  SlowFilter(const perfdata::Reader& reader, SlowTimes times, rewrite::Output& output)
      : reader_(reader), times_(std::move(times)), output_(output) {}

  // A thread runs as it enters and leaves a call, so no wait lies across either end.
  void take(Record record) {
    if (record.type() != PERF_RECORD_SAMPLE) return output_.take({record});
    const std::uint32_t event = reader_.events().event_of(record);
    if (event >= reader_.metadata().events.size()) return;
    const auto& name = reader_.metadata().events[event].name;
    const auto head = reader_.events().layout(event).head(record);
    // It is another thread's, and stays or goes with the wait that it ends.
    if (name == events::wait_ended) {
      wakeups_[{head.time + 1, head.period}].assign(record.data(), record.size());
      return;
    }
    const auto wakeup = wakeups_.extract({head.time, head.period});
    const auto found = times_.find(head.tid);
    if (found == times_.end() || !found->second.meets({head.time, head.time})) return;
    if (wakeup) output_.take({{wakeup.mapped().data(), ByteOrder::native}});
    output_.take({record});
  }

 private:
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> wakeups_;  // By time and period.
  const perfdata::Reader& reader_;
  SlowTimes times_;
  rewrite::Output& output_;
};

}  // namespace

CallCounts write_calls(const Host& host, const Conversion& conversion) {
  CallCounts counts;
  const auto gaps = ProbeHits(conversion.input, conversion.group).find_gaps();
  ProbeHits hits(conversion.input, conversion.group);
  rewrite::Output output(host, conversion.output, ByteOrder::native);
  output.make_rounds();
  const auto event = make_call_event(hits, conversion.function);
  copy_header(hits, event, output);
  const kernel::SampleLayout layout(event.attributes);
  SlowFilter filter(hits.reader(), find_slow_times(conversion, gaps, counts), output);
  CallMatcher matcher(gaps);
  hits.play(
      [&](const Hit& hit, std::int32_t /*cpu*/) {
        auto call = matcher.take(hit);
        if (!call) return;
        ++counts.timed;
        const auto sample = sample_for(std::move(*call), layout, event.ids.front());
        output.take({{sample.data(), ByteOrder::native}});
      },
      [&](Record record, std::uint64_t /*time*/) { filter.take(record); });
  output.finish();
  counts.unfinished = matcher.unfinished();
  counts.in_gaps = matcher.in_gaps();
  return counts;
}

}  // namespace perfhost::calls
