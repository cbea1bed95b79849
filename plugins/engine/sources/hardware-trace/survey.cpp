#include "engine/sources/hardware-trace/survey.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>

#include "engine/perfdata/reader.hpp"

namespace perfhost::hardware_trace {

namespace {

bool maps_data(kernel::Record record) {
  return (record.type() == PERF_RECORD_MMAP || record.type() == PERF_RECORD_MMAP2) &&
         record.mode() != PERF_RECORD_MISC_KERNEL &&
         (kernel::MappingRecord::parse(record).protection & PROT_EXEC) == 0;
}

// It is a snapshot of its CPU's trace if times and switches can tell the threads in that apart, and
// else of its thread's.
std::optional<Buffer> buffer_in_sample(const perfdata::Reader& reader, kernel::Record sample,
                                       std::uint64_t position, const Trace& trace) {
  const auto& events = reader.metadata().events;
  const std::uint32_t event = reader.events().event_of(sample);
  if (event == perfdata::EventIndex::unknown || !events[event].has(PERF_SAMPLE_AUX)) return {};
  const auto& layout = reader.events().layout(event);
  const auto bytes = layout.tail(sample).aux;
  if (bytes.empty()) return {};
  if (reader.statistics().other_records.contains(perfdata::compressed_record) ||
      reader.statistics().other_records.contains(perfdata::compressed2_record))
    throw Error("it lies in compressed samples");
  const auto head = layout.head(sample);
  const bool is_per_cpu = head.cpu != -1 && trace.traits().timing == PERFHOST_TIMING_STEPS &&
                          std::ranges::any_of(events, [](const auto& each) {
                            return each.attributes.context_switch != 0;
                          });
  position += static_cast<std::uint64_t>(bytes.data() - sample.data());
  return Buffer{.size = bytes.size(),
                .offset = position,
                .reference = trace.ticks_in(head.time - trace.traits().clock.zero),
                .ring = static_cast<std::uint32_t>(is_per_cpu ? head.cpu : head.tid),
                .tid = is_per_cpu ? -1 : head.tid,
                .cpu = is_per_cpu ? head.cpu : -1,
                .position = position,
                .is_in_sample = true};
}

}  // namespace

Survey::Survey(const perfdata::Reader& first, const symbols::Origin& origin, const Trace& trace)
    : files_(catalog_, first.metadata(), origin) {
  const auto& input = first.input();
  kernel::FileDescriptor copy(fcntl(input.file.get(), F_DUPFD_CLOEXEC, 0));
  if (!copy) kernel::throw_errno("cannot read " + input.name + " again");
  const auto note_buffer = [&](const perfdata::Reader& reader, kernel::Record record,
                               auto position) {
    const auto buffer =
        record.type() == perfdata::auxtrace_record ? Buffer::parse(record, position, input)
        : record.type() == PERF_RECORD_SAMPLE ? buffer_in_sample(reader, record, position, trace)
                                              : std::nullopt;
    if (buffer) buffers_[buffer->ring].push_back(*buffer);
  };
  perfdata::Reader reader({input.name, std::move(copy), true, input.size}, note_buffer);
  history_.keep_past();
  sources::HistoryBuilder builder(history_, catalog_, files_, {});
  for (auto batch = reader.next(); !batch.empty(); batch = reader.next()) {
    for (const auto& [time, bytes] : batch) {
      const kernel::Record record(bytes, reader.metadata().order);
      const std::uint32_t type = record.type();
      if (type == PERF_RECORD_ITRACE_START || type == PERF_RECORD_SWITCH ||
          type == PERF_RECORD_SWITCH_CPU_WIDE) {
        builder.play_switch(record, reader.events().layout_of(record).trailer(record), time);
      } else if (!maps_data(record)) {
        builder.play(record, time);
      }
    }
  }
}

bool Survey::is_per_cpu() const {
  return std::ranges::any_of(buffers_,
                             [](const auto& ring) { return ring.second.front().cpu != -1; });
}

std::optional<MappedCode> Survey::code_at(std::int32_t pid, std::uint64_t address,
                                          std::uint64_t time) const {
  const auto code_of = [&](const model::Mapping& mapping, std::uint64_t since) {
    return MappedCode{mapping.start, mapping.end, mapping.bias,
                      catalog_.files[mapping.file].binary.get(), since};
  };
  if (is_in_kernel(address)) {
    const auto* mapping = history_.kernel().find(address);
    return mapping != nullptr ? std::optional(code_of(*mapping, 0)) : std::nullopt;
  }
  for (const auto& [since, process] : history_.states_from(pid, time)) {
    if (const auto* mapping = process.space.find(address)) return code_of(*mapping, since);
  }
  return std::nullopt;
}

}  // namespace perfhost::hardware_trace
