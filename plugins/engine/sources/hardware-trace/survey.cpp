#include "engine/sources/hardware-trace/survey.hpp"

#include <fcntl.h>

#include <algorithm>

#include "engine/perfdata/reader.hpp"

namespace perfhost::decoding {

Survey::Survey(const perfdata::Input& input, CodeMapper mapper) : history(std::move(mapper)) {
  kernel::FileDescriptor copy(fcntl(input.file.get(), F_DUPFD_CLOEXEC, 0));
  if (!copy) kernel::throw_errno("cannot read " + input.name + " again");
  const auto note_buffer = [&](const perfdata::Reader&, kernel::Record record, auto position) {
    if (record.type() != perfdata::auxtrace_record) return;
    const auto buffer = Buffer::parse(record, position, input);
    buffers[buffer.ring].push_back(buffer);
  };
  perfdata::Reader reader({input.name, std::move(copy), true, input.size}, false, note_buffer);
  const auto& events = reader.events();
  for (auto batch = reader.next(); !batch.empty(); batch = reader.next()) {
    for (const auto& [time, bytes] : batch) {
      const kernel::Record record(bytes, reader.metadata().order);
      if (record.type() == PERF_RECORD_SAMPLE) continue;
      const std::uint32_t event = events.event_of(record);
      const bool is_known = event != perfdata::EventIndex::unknown;
      history.add(record, events.layout(is_known ? event : 0).trailer(record), time);
    }
  }
}

bool Survey::is_per_cpu() const {
  return std::ranges::any_of(buffers,
                             [](const auto& ring) { return ring.second.front().cpu != -1; });
}

}  // namespace perfhost::decoding
