// Records of what was there before the recording began, which the kernel does not report.
#pragma once

#include <linux/perf_event.h>

#include <functional>
#include <span>
#include <string>

#include "engine/capture/open/supervisor.hpp"
#include "engine/capture/open/target.hpp"
#include "engine/capture/sample/synthesis.hpp"
#include "engine/perfdata/metadata.hpp"

namespace perfhost::capture {

class ExistingState {
 public:
  // The records get this time. 0 puts them before every sample.
  ExistingState(const kernel::Machine& machine, std::span<const events::Event> events,
                std::uint64_t time = 0, const Synthesis& synthesis = {});

  // The kernel, its modules and its BPF programs.
  std::string describe_kernel() const;
  std::string describe_kernel_symbols(std::span<const std::string> bodies) const;
  std::string describe_guests(std::span<const std::string> mappings) const;
  std::string describe_cgroups() const;  // If they are recorded.
  // The names of these threads of a process, and its mappings.
  std::string describe_process(int pid, std::span<const int> tids) const;
  // The same for all the threads of each, a few processes at a time.
  void describe_processes(std::span<const int> pids,
                          const std::function<void(const std::string& records)>& take,
                          const Warn& warn) const;
  std::string describe_name(int pid, int tid, std::string_view name) const;
  // Takes back all that has been said of a process's mappings.
  std::string describe_unknown_mappings(int pid) const;

 private:
  std::string describe_mappings(int pid, int tid) const;
  std::string make_record(std::uint32_t type, int misc, const std::string& body) const;

  const kernel::Machine& machine_;
  Synthesis synthesis_;
  std::string trailer_;
  bool with_kernel_symbols_ = false;
  bool with_data_mappings_ = false;
  bool with_namespaces_ = false;
  bool with_cgroups_ = false;
};

}  // namespace perfhost::capture
