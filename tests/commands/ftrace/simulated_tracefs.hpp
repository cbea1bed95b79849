#pragma once

#include "support/sandbox.hpp"

namespace perfhost::test {

// A folder of plain files. A new instance there has no tracers, so the top level is used, as it is
// for function_graph before Linux 6.10. tests/machines has the tests of real kernels.
class SimulatedTracefs : public Sandbox {
 protected:
  SimulatedTracefs() {
    output_of(
        R"(mkdir -p proc sys/devices/system/cpu tracing/{events,instances,options,per_cpu/cpu0}
      echo 0-39 | tee sys/devices/system/cpu/{online,present}; cd tracing
      touch set_event set_ftrace_{filter,notrace,pid,notrace_pid} set_graph_{function,notrace} trace_pipe
      echo 0 | tee max_graph_depth tracing_thresh options/{function-fork,func_stack_trace} \
        options/{latency-format,funcgraph-{proc,abstime,tail}}
      echo 1 | tee tracing_on options/{context-info,irq-info,sleep-time,funcgraph-{irqs,duration}}
      echo nop >current_tracer; echo function_graph function nop >available_tracers
      echo 1408 >buffer_size_kb; echo ff,ffffffff >tracing_cpumask; echo '# heading' >trace
      echo 'entries: 0' >per_cpu/cpu0/stats
      printf '%s\n' vfs_read vfs_write 'ext4_sync [ext4]' __ftrace_invalid_address___4 \
        >available_filter_functions
      cp -r . ../before)");
  }

  void expect_untouched() const { EXPECT_EQ(run("diff -r -x trace_pipe before tracing").out, ""); }

  // The settings that differ while a command is traced, each as "NAME=VALUE". Its id is PID.
  Lines settings_for(const std::string& options) const {
    output_of("rm -rf during; " + ftrace + options + " sh -c 'echo $$ >pid; cp -r tracing during'");
    expect_untouched();
    return lines_of(R"(cd during; for name in $(find * -type f | LC_ALL=C sort); do
      cmp -s $name ../before/$name || echo $name=$(
        case $name in *_pid) sed "s/^$(cat ../pid)$/PID/" $name;; *) cat $name; esac); done)");
  }

  // Starts a trace of a command that never ends, and waits until it runs.
  std::string started(const std::string& words) const {
    return "rm -f ready; mkfifo ready; set -m; " + ftrace + words +
           " sh -c 'echo $$ >ready; exec sleep 300' >/dev/null & tracer=$!; read command <ready\n"
           "trap 'kill $command 2>/dev/null || true' EXIT\n";
  }

  const std::string ftrace =
      "PROCFS_PATH=$PWD/proc SYSFS_PATH=$PWD/sys TRACEFS_PATH=$PWD/tracing perfhost ftrace ";
};

}  // namespace perfhost::test
