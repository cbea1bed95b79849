#include "frontend/options/input_options.hpp"

#include "engine/sources/hardware-trace/itrace_options.hpp"
#include "frontend/options/guest_options.hpp"
#include "frontend/options/reading_options.hpp"

namespace perfhost::frontend {

void InputOptions::declare(Options& options, std::string_view filter_letters) {
  options.value("input,i", path, "FILE", "The recording (default: perf.data; - is a pipe)");
  options.flag("force,f", force, "Read a file that another user owns");
  options.flag("quiet,q", quiet, "Show no warnings, progress or headings");
  options.flag("header", header, "First show where and how the recording was made");
  options.flag("header-only", header_only, "Show that and nothing else");
  options.flag("inline", settings.inlines, "Show inlined functions in stacks (default)");
  options.value("max-stack", settings.most_frames, "N",
                "Read only the innermost N frames of a stack");
  settings.filter.declare(options, filter_letters);
  options.value("symfs", settings.paths.root, "FOLDER",
                "Look for the recording's files under this folder");
  options.value("vmlinux,k", settings.paths.kernel_image, "FILE", "The kernel's ELF file");
  options.value("kallsyms", settings.paths.kernel_symbols, "FILE",
                "A copy of the kernel's /proc/kallsyms");
  declare_naming(options, settings.paths);
  declare_switches(options, settings.switches);
  declare_stitching(options, settings);
  declare_guest_files(options, settings.paths);
  options.custom("itrace", PERFHOST_VALUE_ATTACHED, "WHAT", hardware_trace::ItraceOptions::help,
                 [this](const Options::Use& use) {
                   settings.hardware_trace = !use.negated;
                   settings.itrace = use.value.value_or("");
                   hardware_trace::ItraceOptions::parse(settings.itrace);
                 });
}

void InputOptions::declare_grouping(Options& options) {
  declare_guest_side(options, settings.side);
  options.flag("hybrid-merge", settings.merges_cores,
               "One table for an event's copies on all types of core");
}

void InputOptions::declare_demangling(Options& options) {
  options.flag("demangle", settings.demangles, "Show names as in the source (default)");
}

}  // namespace perfhost::frontend
