#include "frontend/options/reading_options.hpp"

#include "support/habits.hpp"

namespace perfhost::frontend {

void declare_switches(Options& options, model::SwitchEvents& switches) {
  options.value("switch-on", switches.on, "EVENT", "Only what follows a sample of this event");
  options.value("switch-off", switches.off, "EVENT",
                "Leave out what follows a sample of this event, until\nthe next of --switch-on");
  options.flag("show-on-off-events", switches.are_shown,
               "Also show the samples of --switch-on and --switch-off");
}

void declare_stitching(Options& options, model::ReadSettings& settings) {
  options.flag("stitch-lbr", settings.stitches_calls,
               "Guess the callers that --call-graph lbr had no room for,\nfrom earlier samples");
}

void declare_naming(Options& options, symbols::SearchPaths& paths) {
  options.value("addr2line", paths.addr2line, "PROGRAM",
                "Ask this addr2line for the source lines of programs and libraries");
  options.flag("ignore-vmlinux", paths.ignores_kernel_image,
               "Read no ELF file of the kernel, even if one is found");
  declare_habit(options, "demangle-kernel", "Demangle the kernel's names like any others");
}

}  // namespace perfhost::frontend
