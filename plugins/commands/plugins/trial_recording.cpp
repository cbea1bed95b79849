#include "trial_recording.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>

#include "engine/perfdata/writer.hpp"
#include "os/output_file.hpp"
#include "system/processes.hpp"

namespace perfhost::plugins {

void write_trial_recording(const std::string& path) {
  events::Event event{.name = "cpu-clock"};
  event.attributes = {.type = PERF_TYPE_SOFTWARE, .size = sizeof(perf_event_attr)};
  event.attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
  kernel::OutputFile file(path);
  perfdata::Writer writer(file.another_descriptor(), perfdata::Writer::Layout::file, {&event, 1},
                          {});
  const auto add = [&](std::uint32_t type, std::uint16_t mode, const std::string& body) {
    writer.write_records(kernel::make_record(type, mode, body));
  };

  const int pid = getpid();
  add(PERF_RECORD_COMM, 0, kernel::NameRecord{pid, pid, "perfhost"}.body());
  kernel::for_each_mapping(kernel::Machine(), pid, pid, [&](const kernel::MappingRecord& mapping) {
    if ((mapping.protection & PROT_EXEC) != 0)
      add(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, mapping.mmap2_body());
  });

  const std::uint64_t entry = getauxval(AT_ENTRY);
  const std::array<std::uint64_t, 5> addresses = {
      entry, reinterpret_cast<std::uintptr_t>(&getpid),
      reinterpret_cast<std::uintptr_t>(&write_trial_recording), 0x1000, UINT64_MAX - 0x1000};
  std::uint64_t time = 0;
  for (const std::uint64_t ip : addresses) {
    const bool in_kernel = ip == addresses.back();
    kernel::ByteWriter sample;
    sample.u64(ip).i32(pid).i32(pid).u64(time += 1'000'000).u64(0).u64(1'000'000).u64(4);
    sample.u64(in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER).u64(ip);
    sample.u64(PERF_CONTEXT_USER).u64(entry + 1);
    add(PERF_RECORD_SAMPLE, in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
        sample.bytes());
  }
  writer.finish();
  file.publish();
}

}  // namespace perfhost::plugins
