#include "frontend/scripting/record_handlers.hpp"

#include <algorithm>

#include "engine/capture/count/stat_format.hpp"

namespace perfhost::script {
namespace {

// What perf says of a record from the host.
constexpr int host_machine = -1;
constexpr int guest_pid = 0;
constexpr int guest_cpu = -1;

}  // namespace

std::optional<ContextSwitch> ContextSwitch::parse(kernel::Record record) {
  const bool is_out = (record.misc() & PERF_RECORD_MISC_SWITCH_OUT) != 0;
  const bool is_forced = is_out && (record.misc() & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
  if (record.type() == PERF_RECORD_SWITCH) return ContextSwitch{is_out, is_forced};
  if (record.type() != PERF_RECORD_SWITCH_CPU_WIDE) return std::nullopt;
  auto body = record.body();
  return ContextSwitch{is_out, is_forced, body.i32(), body.i32()};
}

void RecordHandlers::handle(const model::OtherRecord& other) {
  if (other.trace_error) return report_trace_error(*other.trace_error);
  if (!other.record) return;
  const auto record = *other.record;
  const auto& origin = other.origin;
  const std::uint32_t type = record.type();
  if (const auto change = ContextSwitch::parse(record)) {
    functions_.call("context_switch", {origin.time, origin.cpu, origin.pid, origin.tid,
                                       change->other_pid, change->other_tid, host_machine,
                                       change->is_out, change->is_forced, guest_pid, guest_cpu});
  } else if (type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE) {
    auto body = record.body();
    functions_.call(type == PERF_RECORD_THROTTLE ? "throttle" : "unthrottle",
                    {body.u64(), body.u64(), body.u64(), origin.cpu, origin.pid, origin.tid});

  } else {
    follow_counts(record);
  }
}

void RecordHandlers::report_trace_error(const events::TraceError& error) {
  const auto& [code, origin, ip, message] = error;
  functions_.call("auxtrace_error",
                  {events::TraceError::instruction_trace, code, origin.cpu, origin.pid, origin.tid,
                   ip, origin.time, std::string_view(message), 0, guest_pid, guest_cpu});
}

void RecordHandlers::follow_counts(kernel::Record record) {
  auto body = record.body();
  if (record.type() == perfdata::thread_map_record) {
    for (std::uint64_t left = body.u64(); left != 0; --left) {
      threads_.push_back(static_cast<std::int32_t>(body.u64()));
      body.bytes(counts::stored_thread_name_size);
    }
  } else if (record.type() == perfdata::stat_config_record) {
    const auto settings = body.words(body.u64(), 2);
    for (std::size_t index = 0; index < settings.size(); index += 2) {
      const std::uint64_t value = settings[index + 1];
      if (settings[index] == counts::aggregation_setting &&
          value < counts::stored_aggregations.size()) {
        sums_counts_ = counts::stored_aggregations.at(value) == counts::Aggregation::whole;
      }
    }
  } else if (record.type() == perfdata::stat_record) {
    const std::uint32_t event = reader_->events().event_with_id(body.u64());
    const std::int32_t cpu = body.i32();
    const std::uint32_t thread = body.u32();
    if (event == perfdata::EventIndex::unknown) return;
    counters_[event][{thread, cpu}].latest = {body.u64(), body.u64(), body.u64()};
  } else if (record.type() == perfdata::stat_round_record) {
    report_round(body.words(2)[1]);
  }
}

void RecordHandlers::report_round(std::uint64_t time) {
  for (auto& [event, counters] : counters_) {
    auto name = "stat__" + reader_->metadata().events[event].name;
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    Reading gain{};
    for (auto& [site, counter] : counters) {
      for (std::size_t part = 0; part < gain.size(); ++part) {
        gain[part] +=
            counter.latest[part] - std::exchange(counter.reported[part], counter.latest[part]);
      }
      if (sums_counts_) continue;
      const std::int32_t tid = site.first < threads_.size() ? threads_[site.first] : -1;
      functions_.call(name, {site.second, tid, time, gain[0], gain[1], gain[2]});
      gain = {};
    }
    if (sums_counts_) functions_.call(name, {-1, -1, time, gain[0], gain[1], gain[2]});
  }
  functions_.call("stat__interval", {time});
}

}  // namespace perfhost::script
