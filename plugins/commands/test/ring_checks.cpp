// Checks of the records that the kernel writes for this thread's page faults.
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <perfhost/analysis.hpp>

#include "abi/sample_layout.hpp"
#include "checks.hpp"
#include "engine/perfdata/writer.hpp"
#include "perf/ring_buffer.hpp"
#include "workloads.hpp"

namespace perfhost::self_test {
namespace {

using kernel::Record;
using kernel::RingBuffer;
using kernel::SampleLayout;

events::EventRequest each_fault(Trial& trial, std::uint64_t fields) {
  auto event = trial.event("page-faults/period=1/u");
  event.attributes.read_format = 0;
  event.attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_ADDR | fields;
  return event;
}

std::vector<Record> records_of_type(std::uint32_t type, std::string_view bytes) {
  std::vector<Record> found;
  while (!bytes.empty()) {
    const Record record(bytes.data(), kernel::ByteOrder::native);
    if (record.size() == 0 || record.size() > bytes.size()) throw Error("a record is cut short");
    if (record.type() == type) found.push_back(record);
    bytes.remove_prefix(record.size());
  }
  return found;
}

// Without those of stray faults elsewhere.
std::vector<Record> samples_in(const Page& page, const SampleLayout& layout,
                               std::string_view bytes) {
  auto samples = records_of_type(PERF_RECORD_SAMPLE, bytes);
  std::erase_if(samples, [&](Record sample) {
    layout.validate(sample);
    return layout.head(sample).address - page.address() >= kernel::page_size();
  });
  return samples;
}

// The records of a renaming of the thread, and of a fault at `offset`.
std::string capture(const kernel::Counter& counter, const Page& page, std::size_t offset) {
  RingBuffer ring(counter.descriptor(), 8);
  counter.enable();
  prctl(PR_SET_NAME, "renamed");
  page.fault(1, offset);
  counter.disable();
  std::string bytes;
  ring.drain_into(bytes);
  return bytes;
}

// Returns the CPU.
int stay_on_this_cpu() {
  const int cpu = sched_getcpu();
  std::array<cpu_set_t, 16> mask{};
  CPU_SET_S(static_cast<std::size_t>(cpu), sizeof(mask), mask.data());
  if (sched_setaffinity(0, sizeof(mask), mask.data()) != 0) throw Skip("it cannot stay on one CPU");
  return cpu;
}

}  // namespace

void check_sample_parsing(Trial& trial) {
  auto event = each_fault(trial, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                     PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
                                     PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN);
  auto& attributes = event.attributes;
  attributes.read_format = kernel::reading_format | PERF_FORMAT_ID;
  attributes.sample_id_all = attributes.comm = attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  attributes.exclude_callchain_kernel = 1;  // Or recent kernels refuse an ordinary user.
  const SampleLayout layout(attributes);
  const auto counter = trial.open(event);
  const Page page;
  const int cpu = stay_on_this_cpu();
  const std::uint64_t before = kernel::read_clock(CLOCK_MONOTONIC);
  const auto bytes = capture(counter, page, 123);
  const std::uint64_t after = kernel::read_clock(CLOCK_MONOTONIC);

  const auto samples = samples_in(page, layout, bytes);
  trial.expect_equal("samples", samples.size(), 1);
  const auto head = layout.head(samples[0]);
  trial.expect_equal("the offset of the address", head.address - page.address(), 123);
  trial.expect_between("the offset of the instruction",
                       head.ip - reinterpret_cast<std::uintptr_t>(self_test_store), 0, 256);
  trial.expect_equal("the process, thread and CPU", std::tuple(head.pid, head.tid, head.cpu),
                     {getpid(), gettid(), cpu});
  trial.expect_between("the time", head.time, before, after);
  trial.expect_equal("the period", head.period, 1);
  trial.expect_equal("the id", layout.event_id(samples[0]).value_or(0), counter.id());
  const auto tail = layout.tail(samples[0]);
  trial.expect(tail.counters.size() == 1 && tail.counters[0].id == counter.id() &&
                   tail.counters[0].value != 0,
               "the sample holds the event's count");
  trial.expect(tail.call_chain.size() >= 2 && tail.call_chain[0] == PERF_CONTEXT_USER &&
                   tail.call_chain[1] == head.ip,
               "the call chain starts at the instruction");

  const auto names = records_of_type(PERF_RECORD_COMM, bytes);
  trial.expect_equal("new names", names.size(), 1);
  const auto trailer = layout.trailer(names[0]);
  trial.expect_equal("the thread, CPU and id of the new name",
                     std::tuple(trailer.tid, trailer.cpu, trailer.id),
                     {gettid(), cpu, counter.id()});
  trial.expect_between("its time", trailer.time, before, head.time);
}

void check_parsing_without_trailers(Trial& trial) {
  auto event = each_fault(trial, PERF_SAMPLE_TIME | PERF_SAMPLE_ID);
  event.attributes.comm = 1;
  event.attributes.sample_id_all = 0;
  const auto counter = trial.open(event);
  const Page page;
  const auto path = trial.path_of("perf.data");
  kernel::FileDescriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) kernel::throw_errno("cannot create " + path);
  const std::vector<events::Event> events = {{event.attributes, {counter.id()}, event.name}};
  perfdata::Writer writer(std::move(file), perfdata::Writer::Layout::file, events, {});
  writer.write_records(capture(counter, page, 45));
  writer.finish();

  Recording recording(trial.host(), path);
  Words threads;
  while (const auto samples = recording.read()) {
    for (const auto sample : *samples) {
      if (sample.address != page.address() + 45) continue;
      const auto thread = recording.profile().thread(sample.thread);
      threads.push_back(fmt::format("{} {}", thread.name, thread.tid));
    }
  }
  trial.expect_equal("the thread that faulted", threads, {fmt::format("renamed {}", gettid())});
}

void check_backward_ring(Trial& trial) {
  auto event = each_fault(trial, PERF_SAMPLE_TIME);
  event.attributes.write_backward = 1;
  const SampleLayout layout(event.attributes);
  const auto counter = trial.open(event);
  RingBuffer ring(counter.descriptor(), 1, RingBuffer::Mode::overwritten);
  const Page page;
  const auto offsets_kept_of = [&](std::size_t faults) {
    counter.enable();
    for (std::size_t offset = 0; offset < faults; ++offset) page.fault(1, offset);
    counter.disable();
    std::string bytes;
    ring.snapshot_into(bytes);
    std::vector<std::uint64_t> offsets;
    for (const auto sample : samples_in(page, layout, bytes))
      offsets.push_back(layout.head(sample).address - page.address());
    return offsets;
  };
  trial.expect_equal("faults that fit", offsets_kept_of(5), {0, 1, 2, 3, 4});

  const std::size_t room = kernel::page_size() / layout.head_size();
  const auto kept = offsets_kept_of(4 * room);
  trial.expect_between("samples kept of four times too many", kept.size(), room / 2, room);
  std::vector<std::uint64_t> newest(kept.size());
  std::iota(newest.begin(), newest.end(), 4 * room - kept.size());
  trial.expect(kept == newest, "they are the newest, in order");
}

}  // namespace perfhost::self_test
