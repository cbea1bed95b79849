#include "making/trace_file.hpp"

#include <algorithm>

#include "making/pt_writer.hpp"
#include "support/custom_recording.hpp"

namespace perfhost::test {
namespace {

constexpr auto words = CustomRecording::words;
constexpr auto padded = CustomRecording::padded;
constexpr std::uint64_t pmu_type = 8;
constexpr std::uint64_t event_count = 2;  // Their ids count from 1.

std::uint64_t pair(std::int64_t first, std::int64_t second) {
  return CustomRecording::pair(static_cast<std::uint32_t>(first),
                               static_cast<std::uint32_t>(second));
}

std::uint64_t ids_of(Place place) { return pair(place.tid - place.tid % 100, place.tid); }

std::string record(std::uint32_t type, std::uint16_t misc, const std::string& body) {
  return words({CustomRecording::pair(type, misc | (8 + body.size()) << 16)}) + body;
}

std::string counted(const std::string& text) {
  return words({padded(text).size()}).substr(0, 4) + padded(text);
}

}  // namespace

TraceFile::TraceFile(const TraceFormat& format) : format_(format) {
  auto info = words({format.kind, pmu_type, format.shift, format.multiplier, format.zero, 1});
  if (format.kind == 1) {
    info += words({TraceFormat::tsc, TraceFormat::no_return_compression,
                   format.is_per_cpu ? 2U : 0U, format.has_snapshots, format.is_per_cpu, 0x200,
                   0x3c000, PtWriter::ticks_per_crystal, 1, 2, 20, 0});
  } else {
    info += words({format.has_snapshots});
  }
  data_ = record(70, 0, info);
}

void TraceFile::note(std::uint32_t type, std::uint16_t misc, Place place, const std::string& body) {
  const auto cpu = format_.is_per_cpu ? words({pair(place.cpu, 0)}) : "";
  data_ += record(type, misc, body + words({ids_of(place), place.time}) + cpu + words({1}));
}

void TraceFile::start(Place place, const std::string& name, const std::vector<MappedFile>& files) {
  note(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, place, words({ids_of(place)}) + padded(name));
  for (const auto& [start, end, offset, path] : files) {
    note(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, place,
         words({ids_of(place), start, end - start, offset}) + padded(path));
  }
}

void TraceFile::map_kernel(std::uint64_t start, std::uint64_t length) {
  note(PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, {},
       words({pair(-1, 0), start, length, start}) + padded("[kernel.kallsyms]_text"));
}

void TraceFile::start_thread(Place place) {
  const std::int32_t pid = place.tid - place.tid % 100;
  note(PERF_RECORD_FORK, 0, place, words({pair(pid, pid), pair(place.tid, pid), place.time}));
}

void TraceFile::start_tracing(Place place) {
  note(PERF_RECORD_ITRACE_START, 0, place, words({ids_of(place)}));
}

void TraceFile::switch_to(Place place, bool is_out) {
  note(PERF_RECORD_SWITCH, is_out ? PERF_RECORD_MISC_SWITCH_OUT : 0, place, "");
}

void TraceFile::lose_data(Place place) {
  note(PERF_RECORD_AUX, 0, place, words({0, 0, PERF_AUX_FLAG_TRUNCATED}));
}

void TraceFile::sample(Place place, std::uint64_t ip, std::string trace) {
  trace.append(-trace.size() % 8, '\0');
  if (format_.is_in_samples) trace = words({trace.size()}) + trace;
  const auto cpu = format_.is_per_cpu ? words({pair(place.cpu, 0)}) : "";
  data_ += record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
                  words({2, ip, ids_of(place), place.time}) + cpu + trace);
}

void TraceFile::add_trace(Place place, std::string bytes) {
  const std::int32_t owner = format_.is_per_cpu ? place.cpu : place.tid;
  auto ring = std::ranges::find(rings_, owner, [](const auto& each) { return each.first; });
  if (ring == rings_.end()) ring = rings_.insert(ring, {owner, 0});
  const std::uint64_t offset = ring->second;
  ring->second += bytes.size();
  bytes.append(-bytes.size() % 8, '\0');
  buffers_.push_back(data_.size());
  data_ += record(71, 0,
                  words({bytes.size(), offset, place.time,
                         pair(ring - rings_.begin(), format_.is_per_cpu ? -1 : place.tid),
                         pair(place.cpu, 0)}));
  data_ += bytes;
}

std::string TraceFile::attributes(std::size_t event) const {
  perf_event_attr own{
      .type = event == 0 ? std::uint32_t{pmu_type} : std::uint32_t{PERF_TYPE_SOFTWARE},
      .size = PERF_ATTR_SIZE_VER7,
      .config = event == 0 ? format_.config : 0};
  own.sample_period = 1;
  own.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  if (format_.is_per_cpu) own.sample_type |= PERF_SAMPLE_CPU;
  if (format_.is_in_samples && event != 0) {
    own.sample_type |= PERF_SAMPLE_AUX;
    own.aux_sample_size = 4096;
  }
  own.read_format = PERF_FORMAT_ID;
  own.exclude_kernel = own.exclude_hv = own.sample_id_all = 1;
  own.context_switch = format_.is_per_cpu;
  return {reinterpret_cast<const char*>(&own), own.size};
}

std::string TraceFile::name_of(std::size_t event) const {
  return event != 0 ? "cpu-clock:u" : format_.kind == 1 ? "intel_pt//u" : "intel_bts//u";
}

std::string TraceFile::file() const {
  constexpr std::uint64_t header_size = 104;
  constexpr std::uint64_t entry_size = PERF_ATTR_SIZE_VER7 + 16;
  constexpr std::uint64_t entries = header_size + 8 * event_count;
  constexpr std::uint64_t data = entries + event_count * entry_size;
  auto bytes = "PERFILE2" + words({header_size, entry_size, entries, data - entries, data,
                                   data_.size(), 0, 0, 1 << 6 | 1 << 12 | 1 << 18, 0, 0, 0, 1, 2});
  auto descriptions = words({pair(event_count, PERF_ATTR_SIZE_VER7)});
  for (std::size_t event = 0; event < event_count; ++event) {
    bytes += attributes(event) + words({header_size + 8 * event, 8});
    descriptions +=
        attributes(event) + words({1}).substr(0, 4) + counted(name_of(event)) + words({event + 1});
  }
  bytes += data_;
  auto index = words({buffers_.size()});
  for (const std::size_t offset : buffers_) index += words({data + offset, 48});
  const std::vector features = {counted("x86_64"), descriptions, index};
  std::uint64_t offset = bytes.size() + 16 * features.size();
  for (const auto& feature : features) {
    bytes += words({offset, feature.size()});
    offset += feature.size();
  }
  for (const auto& feature : features) bytes += feature;
  return bytes;
}

std::string TraceFile::pipe() const {
  auto bytes = "PERFILE2" + words({16});
  for (std::size_t event = 0; event < event_count; ++event) {
    bytes += record(64, 0, attributes(event) + words({event + 1}));
    bytes += record(78, 0, words({2, event + 1}) + padded(name_of(event)));
  }
  return bytes + data_;
}

}  // namespace perfhost::test
