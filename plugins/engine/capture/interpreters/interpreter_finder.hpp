#pragma once

#include <chrono>

#include "engine/capture/interpreters/list_plan.hpp"
#include "engine/capture/sample/process_maps.hpp"

namespace perfhost::capture {

// Tells which mappings are those of an interpreter that keeps a list of its frames. It has plugins
// and files of its own, since it must answer long before the first sample is unwound.
class InterpreterFinder {
 public:
  InterpreterFinder(const Host& host, const kernel::Machine& machine);

  std::optional<Interpreter> find(const kernel::MappingRecord& mapping);
  // It keeps each file that it has seen, even a deleted one, and so should give way to a new one.
  bool is_stale() const {
    constexpr std::size_t most_files = 512;
    return catalog_.files.size() > most_files || Clock::now() - start_ > std::chrono::minutes(1);
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<list_key> key_of(int pid) const;

  const kernel::Machine& machine_;
  Clock::time_point start_ = Clock::now();
  perfdata::Metadata metadata_;
  symbols::Origin origin_;
  model::Catalog catalog_;
  sources::FileTable files_{catalog_, metadata_, origin_};
  unwind::Unwinders unwinders_;
};

}  // namespace perfhost::capture
