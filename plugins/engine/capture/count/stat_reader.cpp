#include "engine/capture/count/stat_reader.hpp"

#include <perfhost/plugin.hpp>

#include "engine/capture/count/cpu_caches.hpp"
#include "engine/capture/count/stat_format.hpp"
#include "engine/events/generic_events.hpp"
#include "engine/perfdata/topology.hpp"

namespace perfhost::counts {
namespace {

using kernel::ByteReader;
using perfdata::Feature;

std::vector<std::string_view> read_texts(ByteReader& reader) {
  std::vector<std::string_view> texts;
  for (std::uint32_t left = reader.u32(); left != 0; --left) texts.push_back(reader.counted_text());
  return texts;
}

Topology recorded_topology(const perfdata::Metadata& metadata) {
  Topology topology;
  for (const auto& [cpu, place] : perfdata::read_topology(metadata)) {
    topology[cpu] = {place.socket, std::max(place.die, 0), place.core, std::max(place.node, 0)};
  }
  if (const auto caches = metadata.feature(Feature::caches))
    add_caches(decode_caches(*caches), topology);
  return topology;
}

events::EventRequest request_for(const events::Event& event) {
  const auto generic = event.attributes.type == PERF_TYPE_SOFTWARE && event.name.ends_with("_time")
                           ? events::find_generic_event(event.name)
                           : std::nullopt;
  const auto& attributes = event.attributes;
  return {.name = event.name,
          .attributes = attributes,
          .tool = generic ? generic->tool : events::Tool::none,
          .is_for_one_kind = event.name.starts_with("cpu_core/") ||
                             event.name.starts_with("cpu_atom/") ||
                             (events::is_generic_hardware(attributes) &&
                              attributes.config >> PERF_PMU_TYPE_SHIFT != 0),
          .unit = event.unit,
          .scale = event.scale,
          .per_core = event.name.find("percore/") != std::string::npos};
}

void describe(const perfdata::Metadata& metadata, StatRecording& recording) {
  if (auto words = metadata.feature(Feature::command_line)) {
    auto& line = recording.command_line;
    for (const auto word : read_texts(*words)) line.append(line.empty() ? "" : " ").append(word);
  }
  recording.setup.topology = recorded_topology(metadata);
}

void complete_events(const std::vector<events::Event>& stored, StatRecording& recording) {
  auto& events = recording.setup.events;
  events.resize(stored.size());
  for (auto& round : recording.rounds) round.readings.resize(stored.size());
  for (std::size_t index = 0; index < stored.size(); ++index) {
    events[index].request = request_for(stored[index]);
    if (events[index].sites.empty())
      events[index].why_unsupported = "the machine that made the recording lacked it";
    for (auto& round : recording.rounds) round.readings[index].resize(events[index].sites.size());
  }
}

}  // namespace

bool RoundReader::play(kernel::Record record) {
  auto body = record.body();
  if (record.type() == perfdata::thread_map_record) {
    for (std::uint64_t left = body.u64(); left != 0; --left) {
      threads_.push_back(static_cast<int>(body.u64()));
      recording_.setup.thread_names[threads_.back()] = body.text(stored_thread_name_size);
    }
  } else if (record.type() == perfdata::stat_config_record) {
    for (std::uint64_t left = body.u64(); left != 0; --left) {
      const std::uint64_t setting = body.u64();
      const std::uint64_t value = body.u64();
      if (setting == interval_setting) recording_.has_intervals = value != 0;
      if (setting == aggregation_setting && value < stored_aggregations.size()) {
        recording_.aggregation = stored_aggregations.at(value);
      }
    }
  } else if (record.type() == perfdata::stat_record) {
    play_reading(body);
  } else if (record.type() == perfdata::stat_round_record) {
    body.u64();
    round_.elapsed = std::chrono::nanoseconds(body.u64() & INT64_MAX);
  }
  return record.type() == perfdata::stat_round_record;
}

void RoundReader::play_reading(ByteReader& body) {
  const std::uint32_t event = reader_.events().event_with_id(body.u64());
  const int cpu = body.i32();
  const std::uint32_t thread = body.u32();
  if (event == perfdata::EventIndex::unknown) throw kernel::MalformedData("a count is of no event");
  auto& events = recording_.setup.events;
  events.resize(reader_.events().size());
  round_.readings.resize(events.size());
  auto& readings = round_.readings[event];
  const auto [site, is_new] = site_numbers_.try_emplace({event, cpu, thread}, readings.size());
  if (is_new) {
    events[event].sites.push_back(
        {thread < threads_.size() ? threads_[thread] : kernel::any_thread, cpu});
    readings.emplace_back();
  }
  auto& reading = readings[site->second] = {body.u64(), body.u64(), body.u64()};
  if (overstates_enabled_time(events[event].sites[site->second]) &&
      !may_be_multiplexed(reader_.metadata().events[event].attributes)) {
    reading.enabled = reading.running;
  }
}

StatRecording read_stat_recording(perfdata::Input input) {
  perfdata::Reader reader(std::move(input));
  RoundReader rounds(reader);
  auto& recording = rounds.recording();
  const auto& name = reader.input().name;
  try {
    for (auto batch = reader.next(); !batch.empty(); batch = reader.next()) {
      for (const auto& each : batch) {
        if (rounds.play({each.bytes, reader.metadata().order}))
          recording.rounds.push_back(rounds.round());
      }
    }
    describe(reader.metadata(), recording);
  } catch (const kernel::MalformedData& error) {
    recording.warnings.push_back(name + " is damaged: " + error.what() +
                                 ". All before that was read");
  }
  if (recording.rounds.empty()) throw Error(name + " holds no counts: 'stat record' writes them");
  std::ranges::move(reader.warnings(), std::back_inserter(recording.warnings));
  complete_events(reader.metadata().events, recording);
  return std::move(recording);
}

}  // namespace perfhost::counts
