#pragma once

#include <perfhost/printer.hpp>

#include "access_options.hpp"
#include "memory_events.hpp"
#include "wrapped_command.hpp"

namespace perfhost::mem {

template <typename Record>
class MemRecord {
 public:
  static constexpr auto arguments = Record::arguments;

  void declare(Options& options) {
    accesses_.declare(options);
    options.value("event,e", events_, "EVENT",
                  "ldlat-loads, ldlat-stores, mem-ldst or any other event.\n'list' shows those "
                  "that this machine has");
    options.value("ldlat", least_latency_, "CYCLES", "Sample only loads this slow (default: 30)");
    options.flag("all-user,U", all_user_, "Sample user space alone");
    options.flag("all-kernel,K", all_kernel_, "Sample the kernel alone");
    record_.lend_to(options);
  }

  int run(const Invocation& invocation) {
    if (least_latency_ && !accesses_.loads) throw UsageError("--ldlat is for loads alone");
    const MemoryEvents available(kernel::Machine::from_environment(), least_latency_);
    if (std::ranges::count(events_, "list") != 0) {
      write_stdout(available.listing());
      return 0;
    }
    for (const auto& event : events_) record_.add("event", available.translate(event));
    if (events_.empty())
      record_.add("event", available.for_kinds(accesses_.loads, accesses_.stores));
    record_.add("data");
    if (accesses_.loads) record_.add("weight");
    if (accesses_.physical_addresses) record_.add("phys-data");
    if (accesses_.page_sizes) record_.add("data-page-size");
    if (all_user_) record_.add("all-user");
    if (all_kernel_) record_.add("all-kernel");
    return record_.run(invocation);
  }

 private:
  WrappedCommand<Record> record_;
  AccessOptions accesses_;
  std::vector<std::string> events_;
  std::optional<std::uint16_t> least_latency_;
  bool all_user_ = false;
  bool all_kernel_ = false;
};

}  // namespace perfhost::mem
