#pragma once

#include <map>

#include "frontend/scripting/call_paths.hpp"
#include "frontend/scripting/current_sample.hpp"
#include "frontend/scripting/thread_rows.hpp"

namespace perfhost::script {

// Pairs each thread's calls with their returns, for call_return_table.
class CallRows {
 public:
  struct Branch {
    ThreadRows::Rows owner;
    bool is_leaders;  // Only the leader of a process changes its program.
    CallPaths::Step from;
    CallPaths::Step to;
    bool starts_function;  // Whether `to` is a first instruction.
    std::uint32_t flow;
    std::uint64_t next;  // The address after the instruction at `from`.
    std::uint64_t time;
    std::uint64_t sample;  // Its row.
  };

  CallRows(Functions& functions, CallPaths& paths) : functions_(functions), paths_(paths) {}

  void follow(const Branch& branch);
  void finish();  // Writes the calls that never returned.

 private:
  // The values of the column `flags`.
  enum Flag : std::uint32_t { no_call = 1, no_return = 2, by_jump = 4 };

  struct Call {
    CallPaths::Path path;
    std::uint64_t return_address;
    std::uint32_t flags;
    bool left_trace;  // The trace pauses during this call.
    std::uint64_t time;
    std::uint64_t sample;
    std::uint64_t branches_before;
    std::uint64_t row = 0;
  };

  struct Thread {
    ThreadRows::Rows owner;
    std::vector<Call> calls;
    std::uint64_t branches = 0;
    // Of its latest branch.
    std::uint64_t time = 0;
    std::uint64_t sample = 0;
  };

  void enter(Thread& thread, CallPaths::Step step, std::uint64_t return_address,
             std::uint32_t flags = 0, bool leaves_trace = false);
  void leave(Thread& thread, std::uint32_t flags = 0);
  void leave_kernel(Thread& thread);
  void leave_all(Thread& thread);
  void follow_return(Thread& thread, const Branch& branch);
  void follow_stray_return(Thread& thread, const Branch& branch);
  const CallPaths::Step& innermost(const Thread& thread) const;

  Functions& functions_;
  CallPaths& paths_;
  std::map<std::uint64_t, Thread> threads_;  // By their rows.
  std::uint64_t last_row_ = 0;
};

}  // namespace perfhost::script
