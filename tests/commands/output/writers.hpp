#pragma once

#include <fmt/format.h>

#include "support/jit_dump.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {

// A sandbox with the recording `in`, and the folder `out` with an earlier file `f` and its `f.old`.
class Writers : public LiveSandbox {
 protected:
  Writers() {
    SyntheticRecording recording;
    recording.name(0, 1, "app");
    recording.function(0x1000, "work");
    recording.sample({.time = 1, .ip = 0x1010, .in_kernel = true});
    recording.end_round();
    write("in", recording.file());
    write("in.pipe", recording.pipe());
    reset();
  }

  void reset() const {
    output_of("rm -rf out");
    write("out/f", "earlier");
    write("out/f.old", "oldest");
  }

  void expect_untouched(const std::string& context) const {
    EXPECT_THAT(lines_of("ls -A out"), ElementsAre("f", "f.old")) << context;
    EXPECT_EQ(read("out/f"), "earlier") << context;
    EXPECT_EQ(read("out/f.old"), "oldest") << context;
  }

  // Each writes out/f, and takes a command after it.
  Lines runners() const {
    Lines all = {"perfhost record -e faults:u -o out/f",
                 "perfhost record -e faults:u --switch-output -o out/f",
                 "perfhost stat record -e faults:u -o out/f",
                 "perfhost stat record -I 1000 -e faults:u -o out/f",
                 "perfhost stat -e faults:u -o out/f",
                 "perfhost stat -e faults:u --append -o out/f"};
    if (const auto tracefs = with_tracefs(); part_needs(!tracefs.empty(), "needs tracefs")) {
      for (const std::string command : {"trace record", "sched record"})
        all.push_back(fmt::format("{}perfhost {} -o out/f", tracefs, command));
    }
    return all;
  }

  static inline const std::string like_nfs = "LD_PRELOAD=$BUILD/tests/output/liblike-nfs.so ";

  // Shell functions. `hold` is a command that says when it runs, and ends with `release`.
  static inline const std::string tools = R"(
    rm -f started; test -p gate || mkfifo gate
    hold=(sh -c 'echo $$ >started; read line <gate')
    await() { for try in {1..3000}; do eval "$1" && return; sleep 0.01; done; exit 99; }
    release() { echo >gate; }
  )";
};

}  // namespace perfhost::test
