#pragma once

#include "support/sandbox.hpp"

namespace perfhost::test {

// For recordings of the program `phases`.
class PhasesSandbox : public LiveSandbox {
 protected:
  // Starts a command as $started, and waits for its first `wait`. `step` goes on to the next.
  static std::string start(const std::string& command) {
    return "rm -f to from; mkfifo to from; " + command +
           " <to >from & started=$!\nexec 7>to 8<from; read <&8\n"
           "step() { echo >&7; read answer <&8; }\n";
  }

  // Of one function of the program.
  long faults_in(const std::string& function, const std::string& file = "perf.data",
                 const std::string& tool = "perfhost") const {
    return std::stol(output_of(tool + " script -G -F ip,sym -i " + file + " | { grep -cw " +
                               function + " || true; }"));
  }

  const std::string every_fault = " -e faults:u -c 1 ";
};

}  // namespace perfhost::test
