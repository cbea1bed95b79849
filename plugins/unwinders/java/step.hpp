#pragma once

#include <perfhost/unwinder.hpp>

#include "unwinders/java/vm.hpp"

namespace perfhost::java {

class ProcessMemory final : public Memory {
 public:
  explicit ProcessMemory(const UnwindFrame& frame) : frame_(frame) {}

  bool read(Address address, std::span<char> buffer) const override {
    return frame_.read_process(address, buffer);
  }

 private:
  const UnwindFrame& frame_;
};

// Adds the methods of a frame of generated code, and moves to its caller.
Step step_generated(Vm& vm, const UnwindFrame& frame);

}  // namespace perfhost::java
