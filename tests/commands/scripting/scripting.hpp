#pragma once

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {

class Scripting : public Sandbox {
 protected:
  static constexpr std::uint64_t outer = 0xffffffff81001000;
  static constexpr std::uint64_t inner = 0xffffffff81002000;

  // perf.data has two samples in `inner` under `outer`, and between them one in a nameless file.
  Scripting() {
    SyntheticRecording recording;
    recording.with_stacks = true;
    recording.function(outer, "outer");
    recording.function(inner, "inner");
    recording.name(1, 7, "first", true);
    recording.map(2, 7, 0x400000, 0x1000, "/no/such/one", 0x2000);
    recording.sample({.time = 10,
                      .ip = inner + 4,
                      .pid = 7,
                      .period = 3,
                      .in_kernel = true,
                      .callers = {outer + 8}});
    recording.sample({.time = 20, .ip = 0x400010, .pid = 7, .period = 5, .cpu = 1});
    recording.name(30, 7, "second", true);
    recording.map(31, 7, 0x400000, 0x3000, "/no/such/two");
    recording.sample({.time = 40,
                      .ip = inner + 4,
                      .pid = 7,
                      .period = 4,
                      .in_kernel = true,
                      .callers = {outer + 8}});
    write("perf.data", recording.file());
  }
};

// For tests that record tracepoints.
class Tracing : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (!IsSkipped() && with_tracefs().empty()) GTEST_SKIP() << "tracefs is not to be had";
  }

  void record(const std::string& arguments) const {
    output_of(with_tracefs() + "perfhost record -q " + arguments);
  }
};

}  // namespace perfhost::test
