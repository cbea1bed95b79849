#include "mem_record.hpp"

#include <algorithm>
#include <perfhost/printer.hpp>

#include "frontend/workflows/record.hpp"
#include "memory_events.hpp"

namespace perfhost::mem {

void MemRecord::declare(Options& options) {
  accesses_.declare(options);
  options.value("event,e", events_, "EVENT",
                "A memory event, such as ldlat-loads, or any other event.\n'list' shows those that "
                "this machine has");
  options.value("ldlat", least_latency_, "CYCLES", "Sample only loads this slow (default: 30)");
  options.flag("all-user,U", all_user_, "Sample user space alone");
  options.flag("all-kernel,K", all_kernel_, "Sample the kernel alone");
  Options of_record;
  declare_record(of_record, request_);
  options.include(std::move(of_record));
}

int MemRecord::run(const Invocation& invocation) {
  if (least_latency_ && !accesses_.loads) throw UsageError("--ldlat is for loads alone");
  const MemoryEvents available(invocation.host, least_latency_);
  if (std::ranges::count(events_, "list") != 0) {
    write_stdout(available.listing());
    return 0;
  }
  std::vector<std::string> lists;
  lists.reserve(events_.size());
  for (const auto& event : events_) lists.push_back(available.translate(event));
  if (events_.empty()) lists.push_back(available.for_kinds(accesses_.loads, accesses_.stores));
  request_.events.put_first(lists);
  request_.events.keep_to(all_user_, all_kernel_);

  std::uint64_t fields = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
  if (accesses_.loads) fields |= PERF_SAMPLE_WEIGHT_STRUCT;
  if (accesses_.physical_addresses) fields |= PERF_SAMPLE_PHYS_ADDR;
  if (accesses_.page_sizes) fields |= PERF_SAMPLE_DATA_PAGE_SIZE;
  auto& content = request_.recording.sampling.content;
  content.fields |= fields & ~content.dropped_fields;
  return record(invocation, request_);
}

}  // namespace perfhost::mem
