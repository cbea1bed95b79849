#pragma once

#include <string>
#include <unordered_map>

#include "contention.hpp"
#include "lock_functions.hpp"

namespace perfhost::lock {

// A stack, parted into the locking and the code that wanted the lock.
struct CallSite {
  std::vector<std::string> functions;  // The innermost first.
  std::size_t caller_depth = 0;        // Among those.
  std::uint32_t locking_frames = 0;    // The frames inside the caller's, without inlined ones.
  std::string caller = "[unknown]";    // The kernel's has an offset, as in perf.

  std::span<const std::string> callers() const {
    return std::span(functions).subspan(caller_depth);
  }
};

// Looks at each stack once.
class CallSites {
 public:
  // `starts_in_call` is for stacks whose innermost frames have been left out.
  CallSites(const Profile& profile, std::uint32_t skipped_callers, bool starts_in_call)
      : profile_(profile), skipped_callers_(skipped_callers), starts_in_call_(starts_in_call) {}

  const CallSite& of(const Call& call);

 private:
  CallSite examine(std::uint32_t stack, bool in_kernel) const;
  std::string name_of(const StackFrame& frame) const;

  const Profile& profile_;
  std::uint32_t skipped_callers_;
  bool starts_in_call_;
  std::unordered_map<std::uint32_t, CallSite> by_stack_;
};

}  // namespace perfhost::lock
