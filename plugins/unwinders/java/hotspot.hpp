#pragma once

#include <mutex>

#include "unwinders/java/step.hpp"

namespace perfhost::java {

// The unwinder for one libjvm, and all the processes that run it.
class HotSpot {
 public:
  static constexpr bool is_concurrent = true;

  explicit HotSpot(const CodeFile& file)
      : file_(file), export_(file.find_export("gHotSpotVMStructs")) {}

  bool knows_file() const { return export_.offset != 0; }

  // The code cache is reused, so no answer holds for good.
  static UnwindRule find_rule(const CodePlace& place) { return {.steps = !place.is_in_file}; }

  Step step(const UnwindFrame& frame);
  void end_process(std::uint64_t process);

 private:
  struct Process {
    std::mutex mutex;
    std::unique_ptr<Vm> vm;
    bool is_refused = false;
  };

  std::shared_ptr<Process> process_of(const UnwindFrame& frame);
  // Null if it is too early or too late. Throws BadMemory for a JVM that cannot be understood.
  std::unique_ptr<Vm> read_vm(const UnwindFrame& frame) const;

  CodeFile file_;
  CodeRange export_;
  std::mutex mutex_;
  boost::unordered_flat_map<std::uint64_t, std::shared_ptr<Process>> processes_;
};

}  // namespace perfhost::java
