#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/perfdata/event_index.hpp"
#include "system/machine.hpp"

namespace perfhost::capture {

// What records that are too old to keep have left standing: the processes with their mappings and
// names, and the kernel's code. Its size follows what runs, and not what has run.
class PastState {
 public:
  PastState(const kernel::Machine& machine, const perfdata::EventIndex& events)
      : machine_(machine), events_(events) {}

  static bool is_changed_by(kernel::Record record);
  // Takes those records in time order.
  void play(kernel::Record record, std::uint64_t time);
  // Drops the threads that have ended. `now` is by the clock of the records.
  void sweep(std::uint64_t now);

  bool has_process(std::int32_t pid) const { return processes_.contains(pid); }
  // Records that bring a reader to this state. Forks and execs keep their times, by which the log
  // of JITs knows a program.
  std::string describe() const;

 private:
  struct Fact {
    std::uint32_t type = 0;
    std::uint16_t misc = 0;
    std::uint64_t time = 0;
    std::string body;  // Without the trailer.
  };
  struct Mapping {
    Fact fact;
    std::uint64_t start;
    std::uint64_t end;
    std::uint64_t number;  // Later ones lie on top.
    bool is_jit_dump;      // Its names outlast the mapping.
  };
  struct Thread {
    std::optional<std::string> name;
    std::optional<Fact> namespaces;
    std::uint64_t end = UINT64_MAX;
  };
  struct Process {
    std::optional<Fact> birth;  // Its fork, or the name that it had as the recording began.
    std::optional<Fact> exec;
    std::int32_t parent = -1;
    std::map<std::int32_t, Thread> threads;
    std::multimap<std::uint64_t, std::shared_ptr<const Mapping>> mappings;  // By start.

    std::uint64_t start() const { return birth ? birth->time : 0; }
    bool has(const Mapping& mapping) const;
  };

  void play_mapping(kernel::Record record, Fact fact);
  void play_name(kernel::Record record, Fact fact);
  void play_fork(kernel::Record record, Fact fact);
  void describe_mappings(std::int32_t pid, const Process& process, std::vector<Fact>& facts) const;
  void describe_threads(std::int32_t pid, const Process& process, std::vector<Fact>& facts) const;

  const kernel::Machine& machine_;
  const perfdata::EventIndex& events_;
  std::uint64_t time_ = 0;  // Of the last record.
  std::uint64_t mapping_count_ = 0;
  std::size_t thread_count_ = 0;  // At the last sweep, and the forks since.
  std::size_t next_census_ = 0;
  std::map<std::int32_t, Process> processes_;
  std::vector<Fact> kernel_mappings_;
  std::map<std::uint64_t, Fact> kernel_symbols_;  // By address.
  std::map<std::uint64_t, Fact> cgroups_;         // By id.
};

}  // namespace perfhost::capture
