#include "engine/capture/output/call_watch.hpp"

#include <algorithm>
#include <system_error>

#include "abi/sample_layout.hpp"
#include "os/folder_entry.hpp"
#include "system/sysfs.hpp"

namespace perfhost::capture {
namespace {

constexpr std::size_t pages_for_calls = 8;

}  // namespace

CallWatch::CallWatch(const kernel::Machine& machine, std::span<const FunctionEntries> entries,
                     const perf_event_attr& clocked) {
  const auto type = kernel::number_in(machine.sys_root + "/bus/event_source/devices/uprobe/type");
  if (!type) throw Error("option --write-on: this kernel was built without CONFIG_UPROBE_EVENTS");
  attributes_.type = static_cast<std::uint32_t>(*type);
  attributes_.size = sizeof(attributes_);
  attributes_.sample_period = 1;
  attributes_.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  attributes_.use_clockid = clocked.use_clockid;
  attributes_.clockid = clocked.clockid;
  try {
    for (const int cpu : machine.online_cpus()) {
      const std::size_t owner = counters_.size();
      for (const auto& [file, offsets] : entries) {
        const auto path = kernel::path_of_descriptor(file);
        for (const std::uint64_t offset : offsets) {
          auto probe = attributes_;
          probe.uprobe_path = reinterpret_cast<std::uintptr_t>(path.c_str());
          probe.probe_offset = offset;
          const auto& counter = counters_.emplace_back(probe, kernel::Site{.cpu = cpu});
          if (counters_.size() == owner + 1) {
            rings_.emplace_back(counter.descriptor(), pages_for_calls);
          } else {
            counter.share_buffer_of(counters_[owner]);
          }
        }
      }
    }
  } catch (const std::system_error& error) {
    if (error.code().value() == EACCES) throw Error("option --write-on: a probe needs root");
    throw Error("option --write-on: cannot probe the function: " + error.code().message());
  }
}

std::map<std::int32_t, std::uint64_t> CallWatch::take_calls() {
  std::string records;
  for (auto& ring : rings_) ring.drain_into(records);
  const kernel::SampleLayout layout(attributes_);
  std::map<std::int32_t, std::uint64_t> calls;
  kernel::for_each_record(records, [&](kernel::Record record) {
    if (record.type() != PERF_RECORD_SAMPLE) return;
    const auto head = layout.head(record);
    auto& first = calls.try_emplace(head.pid, head.time).first->second;
    first = std::min(first, head.time);
  });
  return calls;
}

}  // namespace perfhost::capture
