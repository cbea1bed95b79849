#pragma once

#include "support/sandbox.hpp"

namespace perfhost::test {

class LiveTrace : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    prefix = with_tracefs();
    if (prefix.empty()) GTEST_SKIP() << "needs root, and tracepoints for system calls";
    trace = prefix + "perfhost trace ";
  }

  // Without their times and threads.
  Lines calls_in(const std::string& file) const {
    return lines_of(R"(sed -E 's/^[^:]*\): [^ ]+ //; s/0x[0-9a-f]{8,}/ADDRESS/g' )" + file);
  }
  Lines traced(const std::string& arguments) const {
    output_of(trace + "-o out " + arguments);
    return calls_in("out");
  }

  bool copies_paths() const {
    return run(prefix +
               "grep __data_loc /sys/kernel/tracing/events/syscalls/sys_enter_openat/format")
               .status == 0;
  }
  bool has_strace() const { return run("strace -o /dev/null true").status == 0; }

  std::string prefix;
  std::string trace;
};

}  // namespace perfhost::test
