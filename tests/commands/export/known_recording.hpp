#pragma once

#include <sys/syscall.h>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {

// Would end a string, a statement, a cell or a frame in one format or another.
constexpr auto awkward_name = R"(x'"\;DROP TABLE samples;--</script>)";

// perf.data holds these samples, a millisecond apart in this order, with a period of 10 for cycles
// and 1 for faults:
//
//   cycles  app     main > parse > copy   5        cycles  my tool  main > (awkward_name)  1
//   cycles  app     main > parse          3        faults  app      main > draw            4
//   cycles  app     main > draw > copy    2
class KnownRecording : public Sandbox {
 protected:
  KnownRecording() { write("perf.data", recording().file()); }

  // Replaces perf.data with real tracepoints: an exec of a file whose name has quotes and a byte
  // that is not UTF-8, then five calls of getpgid with the arguments 0, 1, 0, 1, 0.
  bool record_tracepoints() const {
    write("record.sh", R"sh(
      test -d /sys/kernel/tracing/events || mount -t tracefs nodev /sys/kernel/tracing || exit
      name=./$(printf 'it\047s"\\\377')
      cp $BUILD/tests/programs/known-counts "$name"
      perfhost record -e sched:sched_process_exec -e raw_syscalls:sys_enter --filter "id == $1" \
        "$name" calls 5)sh");
    return run("unshare -m sh record.sh " + std::to_string(SYS_getpgid)).status == 0;
  }

  static SyntheticRecording recording(std::uint64_t cycles_period = 10) {
    enum : std::uint64_t {
      main = 0x1000,
      parse = 0x2000,
      copy = 0x3000,
      draw = 0x4000,
      odd = 0x5000
    };
    SyntheticRecording result;
    result.event_names = {"cycles:u", "faults"};
    result.with_stacks = true;
    result.name(0, 1, "app");
    result.name(0, 2, "my tool");
    result.function(main, "main");
    result.function(parse, "parse");
    result.function(copy, "copy");
    result.function(draw, "draw");
    result.function(odd, awkward_name);
    std::uint64_t time = 1'000'000'000;
    const auto add = [&](int count, SyntheticSample sample) {
      sample.in_kernel = true;
      sample.period = sample.event == 0 ? cycles_period : 1;
      for (auto& caller : sample.callers) caller += 4;
      for (; count != 0; --count) {
        sample.time = time += 1'000'000;
        result.sample(sample);
      }
    };
    add(5, {.ip = copy, .callers = {parse, main}});
    add(3, {.ip = parse, .callers = {main}});
    add(2, {.ip = copy, .cpu = 1, .callers = {draw, main}});
    add(1, {.ip = odd, .pid = 2, .callers = {main}});
    add(4, {.ip = draw, .event = 1, .callers = {main}});
    return result;
  }
};

}  // namespace perfhost::test
