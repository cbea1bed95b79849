#include "perf/clocks.hpp"

#include <sys/prctl.h>

#include <array>
#include <system_error>

#include "abi/sample_layout.hpp"
#include "perf/ring_buffer.hpp"

namespace perfhost::kernel {
namespace {

// No call reads the clock that events have by default, so this makes a record and takes its time.
std::uint64_t read_default_clock() try {
  perf_event_attr attributes{.type = PERF_TYPE_SOFTWARE,
                             .size = sizeof(perf_event_attr),
                             .config = PERF_COUNT_SW_DUMMY,
                             .sample_type = PERF_SAMPLE_TIME};
  attributes.exclude_kernel = attributes.comm = attributes.sample_id_all = 1;
  std::string records;
  std::uint64_t made = 0;
  {
    const Counter counter(attributes, {.tid = 0});
    RingBuffer ring(counter.descriptor(), 1);
    std::array<char, 16> name{};
    prctl(PR_GET_NAME, name.data());
    prctl(PR_SET_NAME, name.data());
    made = read_clock(CLOCK_MONOTONIC);
    ring.drain_into(records);
  }
  if (records.empty()) return made;
  return SampleLayout(attributes).trailer_time({records.data(), ByteOrder::native}) +
         (read_clock(CLOCK_MONOTONIC) - made);
} catch (const std::system_error&) {
  return read_clock(CLOCK_MONOTONIC);  // Both start at boot.
}

}  // namespace

std::uint64_t event_time(const perf_event_attr& attributes) {
  return attributes.use_clockid ? read_clock(attributes.clockid) : read_default_clock();
}

std::int64_t event_clock_offset(const perf_event_attr& attributes, int clock) {
  if (attributes.use_clockid && attributes.clockid == clock) return 0;
  const std::uint64_t time = event_time(attributes);
  return static_cast<std::int64_t>(time - read_clock(clock));
}

}  // namespace perfhost::kernel
