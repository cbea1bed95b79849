#pragma once

#include "support/sandbox.hpp"
#include "support/simulated_machine.hpp"

namespace perfhost::test {

// A simulated sysfs, with the kernel of simulated_kernel.c.
class SimulatedHardware : public LiveSandbox {
 protected:
  static constexpr int first_kind = 4;
  static constexpr int second_kind = 100;
  static constexpr int ibs = 101;
  static constexpr int uncore = 102;

  SimulatedHardware() { output_of("cp /sys/devices/system/cpu/online sys/devices/system/cpu"); }

  void simulate(const std::string& name, const std::string& cpu_id = "Acme-1-1") {
    perfhost = std::string("rm -f opened; ") + SimulatedMachine::environment +
               "PERF_CPUID=" + cpu_id + " SIMULATED='" + name +
               "' LD_PRELOAD=$BUILD/tests/hardware/libsimulated-kernel.so perfhost ";
  }

  // The distinct values of these fields among the events that the last command opened.
  Lines opened(const std::string& fields) const {
    return lines_of("grep -oE '\\b(" + fields +
                    ")=[^ ]*' opened | paste -d' ' $(tr '|' '\\n' <<<'" + fields +
                    "' | sed 's/.*/-/') | sort -u");
  }

  SimulatedMachine machine{folder};
  std::string perfhost;
};

}  // namespace perfhost::test
