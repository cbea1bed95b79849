#pragma once

#include "support/sandbox.hpp"

namespace perfhost::test {

// Records how often known-counts writes to its variable.
class SteppedRecording : public LiveSandbox {
 protected:
  long writes_in(const std::string& file, const std::string& reader = "perfhost") const {
    return std::stol(output_of(reader + " script -G -F ip,dso -i " + file +
                               " | { grep -c known-counts || true; }"));
  }

  void expect_writes(const std::string& file, long count) const {
    EXPECT_EQ(writes_in(file), count) << file;
    if (part_needs_perf()) {
      EXPECT_EQ(writes_in(file, "perf"), count) << file;
    }
  }

  // Starts `known-counts wait WORDS` as $program. `step` lets it go on to its next `wait`.
  static std::string with_program(const std::string& words) {
    return "rm -f to from; mkfifo to from; known-counts wait " + words +
           " <to >from & program=$!\nexec 7>to 8<from; read <&8\nstep() { echo >&7; read <&8; }\n";
  }

  // Attaches to that. `settle` returns once the recorder has been round its loop, and `stop` once
  // it has ended.
  std::string attached(const std::string& options) const {
    return "rm -f control ack; mkfifo control ack; " + record + options +
           " --control fifo:control,ack -p $program 7>&- & recorder=$!\n"
           "exec 9<>ack; tell() { echo $1 >control; head -c5 <&9 >/dev/null; }\n"
           "settle() { tell ping; tell ping; tell ping; }; stop() { tell stop; wait $recorder; }\n"
           "settle\n";
  }

  const std::string writes =
      "mem:0x$(nm $BUILD/tests/programs/known-counts | sed -n 's/ B watched//p')/8:w:u";
  const std::string record = "perfhost record -e " + writes + " ";
};

}  // namespace perfhost::test
