#pragma once

#include <functional>
#include <mutex>
#include <perfhost/host.hpp>
#include <thread>

#include "bpf/interface.h"
#include "call.hpp"

namespace perfhost::trace {

// The paths that a BPF program copies while a trace runs. They come beside the samples, and wait
// here for their calls.
class PathCopies {
 public:
  // Throws Error where BPF cannot be used. Without `takes_all`, it is for a trace of some tasks.
  PathCopies(const Host& host, const CallTable& table,
             const std::function<bool(const CallType&)>& wants, bool takes_all);

  // For a call that has ended, or will not be seen to. Each thread's come in order.
  void add_paths(Call& call);
  std::uint64_t count_dropped();

 private:
  struct Copy {
    std::uint64_t address;
    std::string path;
  };
  using Key = std::pair<std::int32_t, std::uint64_t>;  // A thread, and when its call began.

  std::optional<Key> find(const Call& call) const;
  void drain();

  path_copier table_;
  std::mutex mutex_;
  std::multimap<Key, Copy> copies_;
  std::unique_ptr<void, void (*)(void*)> state_;
  std::jthread drainer_;  // The reader of the samples may be waiting, for them or for its output.
};

}  // namespace perfhost::trace
