#pragma once

#include <functional>
#include <span>

#include "descriptors.hpp"
#include "path_copies.hpp"

namespace perfhost::trace {

// Joins the entry and the exit of each thread's system calls.
class CallTracker {
 public:
  using Visitor = std::function<void(const Call&)>;

  // Descriptors are not named if `descriptors` is empty. `copies` may be null.
  CallTracker(std::optional<Descriptors> descriptors, PathCopies* copies, Visitor visit)
      : descriptors_(std::move(descriptors)), copies_(copies), visit_(std::move(visit)) {}

  // `source` tells events apart: several may report one entry, always in the same order.
  void enter(const Moment& moment, const CallType& type, std::span<Argument> arguments,
             std::uint32_t source);
  // The kernel has copied the next path of the thread's call.
  void add_path(std::int32_t tid, std::string_view path);
  // That of the call which the thread is in, if it has this number.
  std::optional<Abi> pending_abi(std::int32_t tid, std::int64_t number) const;
  // `type` is null where the kernel no longer knows it, as after rt_sigreturn.
  void leave(const Moment& moment, const CallType* type, std::int64_t result);

  void start_process(std::int32_t pid, std::int32_t parent);
  void end_thread(std::int32_t pid, std::int32_t tid);
  // At the end, and after a loss: gives up on the calls that are under way, and on all names.
  void reset();

 private:
  struct Pending {
    Call call;
    std::uint32_t source = 0;
    std::size_t next_path = 0;
  };

  void conclude(Pending& pending);

  std::optional<Descriptors> descriptors_;
  PathCopies* copies_;
  Visitor visit_;
  std::unordered_map<std::int32_t, Pending> threads_;  // Between calls, the type is null.
};

}  // namespace perfhost::trace
