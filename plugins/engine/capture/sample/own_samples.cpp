#include "engine/capture/sample/own_samples.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <perfhost/plugin.hpp>

namespace perfhost::capture {
namespace {

bool is_in_first_pid_namespace(const kernel::Machine& machine) {
  constexpr ino_t first_namespace = 0xEFFFFFFC;
  struct stat own{};
  return stat((machine.proc_root + "/self/ns/pid").c_str(), &own) == 0 &&
         own.st_ino == first_namespace;
}

}  // namespace

void exclude_recorder(const kernel::Machine& machine, std::span<events::EventRequest> events) {
  const auto others = fmt::format("common_pid != {}", getpid());
  bool has_tracepoint = false;
  for (auto& event : events) {
    if (event.attributes.type != PERF_TYPE_TRACEPOINT) continue;
    has_tracepoint = true;
    if (!is_in_first_pid_namespace(machine)) continue;
    event.filter = event.filter.empty() ? others : fmt::format("({}) && {}", event.filter, others);
  }
  if (!has_tracepoint) throw UsageError("--exclude-perf needs an -e that names a tracepoint");
}

OwnSamples::OwnSamples(std::span<const events::Event> events) : pid_(getpid()) {
  for (const auto& event : events) {
    index_.add(event);
    are_tracepoints_.push_back(event.attributes.type == PERF_TYPE_TRACEPOINT);
  }
}

bool OwnSamples::is_own(kernel::Record record) const {
  if (record.type() != PERF_RECORD_SAMPLE) return false;
  const std::uint32_t event = index_.event_of(record);
  return event < are_tracepoints_.size() && are_tracepoints_[event] &&
         index_.layout(event).head(record).pid == pid_;
}

void OwnSamples::remove_from(std::string& records) const {
  std::size_t kept = 0;
  kernel::for_each_record(records, [&](kernel::Record record) {
    if (is_own(record)) return;
    const std::size_t size = record.size();
    std::memmove(&records[kept], record.data(), size);
    kept += size;
  });
  records.resize(kept);
}

}  // namespace perfhost::capture
