#pragma once

#include <perfhost/decoder.h>

#include <cstdint>
#include <vector>

namespace perfhost::hardware_trace {

// A thread's calls that have not returned, and its last branches.
class ThreadFlow {
 public:
  struct Call {
    std::uint64_t return_address;
    bool left_trace;
  };
  // As perf_branch_entry.
  struct Branch {
    std::uint64_t from;
    std::uint64_t to;
    std::uint64_t flags;
  };

  void follow_calls(const perfhost_step& branch);
  void remember(const perfhost_step& branch, std::size_t most);
  void clear() { *this = {}; }

  const std::vector<Call>& calls() const { return calls_; }  // Outermost first.
  std::size_t branch_count() const { return branches_.size(); }
  const Branch& branch(std::size_t age) const {
    return branches_[(remembered_ - 1 - age) % branches_.size()];
  }

 private:
  void return_to(std::uint64_t address);

  std::vector<Call> calls_;
  std::vector<Branch> branches_;  // A ring.
  std::size_t remembered_ = 0;
};

}  // namespace perfhost::hardware_trace
