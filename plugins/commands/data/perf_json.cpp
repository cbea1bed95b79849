#include "perf_json.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "engine/dump/record_text.hpp"
#include "engine/tracepoints/tracepoint.hpp"
#include "frontend/scripting/walk.hpp"

namespace perfhost::data {
namespace {

using perfdata::Feature;

// One moment on the wall clock, and on that of the samples.
struct ClockReference {
  std::uint32_t clock;
  std::uint64_t wall_time;
  std::uint64_t clock_time;
};

std::optional<ClockReference> clock_reference_of(const perfdata::Metadata& metadata) {
  auto reader = metadata.feature(Feature::clock_reference);
  if (!reader || reader->rest().size() < 24) return std::nullopt;
  reader->u32();  // The version.
  return ClockReference{reader->u32(), reader->u64(), reader->u64()};
}

void write_headers(const perfdata::Reader& reader, const model::Description& description,
                   JsonWriter& json) {
  const auto& metadata = reader.metadata();
  const auto& input = reader.input();
  json.open("headers", '{');
  json.number("header-version", metadata.version - 1);
  json.text("captured-on", fmt::format("{:%FT%TZ}", fmt::gmtime(input.file.status().st_mtime)));
  json.number("data-offset", metadata.data.offset);
  json.number("data-size", metadata.data.size);
  json.number("feat-offset", metadata.data.offset + metadata.data.size);
  json.text("hostname", description.host);
  json.text("os-release", description.release);
  json.text("arch", description.architecture);
  json.text("cpu-desc", description.cpu);
  json.text("cpuid", metadata.feature_text(Feature::cpu_id));
  auto counts = metadata.feature(Feature::cpu_counts);
  const bool has_counts = counts && counts->rest().size() >= 8;
  const std::uint32_t available = has_counts ? counts->u32() : 0;
  json.number("nrcpus-online", has_counts ? counts->u32() : 0);
  json.number("nrcpus-avail", available);
  if (const auto reference = clock_reference_of(metadata)) {
    json.number("clockid", reference->clock);
    json.number("clock-time", reference->clock_time);
    json.number("real-time", reference->wall_time);
  }
  json.text("perf-version", metadata.feature_text(Feature::tool_version));
  json.open("cmdline", '[');
  for (const auto& word : description.command) json.text({}, word);
  json.close(']');
  json.close('}');
}

void write_frame(const script::Place& place, JsonWriter& json) {
  json.open({}, '{');
  json.text("ip", fmt::format("{:#x}", place.address));
  if (place.symbol != nullptr) {
    json.text("symbol", place.name);
    json.text("dso", place.file->name);
  }
  json.close('}');
}

std::string text_of(const tracepoints::Field& field, std::string_view payload) {
  const auto [integer, bytes] = field.value_in(payload);
  switch (field.kind()) {
    case PERFHOST_FIELD_TEXT:
      return std::string(bytes);
    case PERFHOST_FIELD_ARRAY:
      return fmt::format("ARRAY[{:02x}]",
                         fmt::join(std::vector<std::uint8_t>(bytes.begin(), bytes.end()), ", "));
    case PERFHOST_FIELD_POINTER:
      return fmt::format("{:#x}", integer);
    case PERFHOST_FIELD_SIGNED:
      return std::to_string(static_cast<std::int64_t>(integer));
    default:
      return std::to_string(integer);
  }
}

// perf repeats a key such as "pid", and a parser then loses the sample's own.
std::string key_of(const tracepoints::Field& field) {
  constexpr auto taken =
      std::to_array<std::string_view>({"timestamp", "pid", "tid", "cpu", "comm", "callchain"});
  return fmt::format("{}{}", std::ranges::count(taken, field.name()) != 0 ? "field_" : "",
                     field.name());
}

void write_sample(script::CurrentSample& sample, std::uint64_t time_offset, JsonWriter& json) {
  json.open({}, '{');
  json.number("timestamp", sample.time() + time_offset);
  json.number("pid", sample.thread().pid);
  json.number("tid", sample.thread().tid);
  if (sample.cpu() >= 0) json.number("cpu", sample.cpu());
  json.text("comm", sample.thread().name);
  json.open("callchain", '[');
  const auto frames = sample.frames();
  for (const auto& frame : frames) write_frame(frame, json);
  if (frames.empty()) write_frame(sample.code(), json);
  json.close(']');
  const auto* tracepoint = sample.recording().tracepoint(sample.event_id());
  if (tracepoint != nullptr && !sample.payload().empty()) {
    for (const auto& field : tracepoint->own_fields())
      json.text(key_of(field), text_of(field, sample.payload()));
  }
  json.close('}');
}

struct RecordEntry {
  kernel::Trailer origin;
  std::uint32_t type;
  std::string text;
};

void write_records(std::span<const RecordEntry> records, std::uint64_t time_offset,
                   JsonWriter& json) {
  json.open("records", '[');
  for (const auto& [origin, type, text] : records) {
    json.open({}, '{');
    json.number("timestamp", origin.time != 0 ? origin.time + time_offset : 0);
    json.number("pid", origin.pid);
    json.number("tid", origin.tid);
    json.text("type", perfdata::record_type_name(type));
    json.text("text", std::string_view(text).substr(0, text.find_last_not_of('\n') + 1));
    json.close('}');
  }
  json.close(']');
}

}  // namespace

std::uint64_t write_perf_json(query::Recording& recording, const Conversion& conversion,
                              JsonWriter& json) {
  const auto& reader = *sources::reader_of(recording.source());
  std::uint64_t time_offset = 0;
  if (conversion.in_wall_time) {
    const auto reference = clock_reference_of(reader.metadata());
    if (!reference) throw Error("--tod needs a recording that was made with -k (--clockid)");
    time_offset = reference->wall_time - reference->clock_time;
  }
  recording.settings().other_records = conversion.with_records;
  script::Walk walk(recording, {});

  json.open({}, '{');
  json.number("linux-perf-json-version", 1);
  write_headers(reader, recording.description(), json);
  json.open("samples", '[');
  std::vector<RecordEntry> records;
  while (const auto* batch = recording.next()) {
    walk.visit(
        *batch, [&] { write_sample(walk.sample(), time_offset, json); },
        [&](const model::OtherRecord& other) {
          if (const auto record = other.record)
            records.push_back({other.origin, record->type(), dump::describe_record(*record)});
        });
  }
  json.close(']');
  if (conversion.with_records) write_records(records, time_offset, json);
  json.close('}');
  json.finish();
  return recording.samples_given();
}

}  // namespace perfhost::data
