#include "profile/input_options.hpp"

namespace perfhost::profile {

void InputOptions::declare(Options& options) {
  options.value("input,i", path, "FILE", "The recording (default: perf.data; - is a pipe)");
  options.flag("force,f", force, "Read a file that another user owns");
  options.flag("quiet,q", quiet, "Show no warnings, progress or headings");
  options.flag("header", header, "First show where and how the recording was made");
  options.flag("header-only", header_only, "Show that and nothing else");
  options.flag("inline", settings.inlines, "Show inlined functions in stacks (default)");
  options.custom("itrace", PERFHOST_VALUE_ATTACHED, "e",
                 "As --no-itrace or --itrace=e: leave a hardware trace out",
                 [this](const Options::Use& use) {
                   if (!use.negated && use.value != "e") {
                     throw Error("decoding hardware traces is not supported");
                   }
                   settings.hardware_trace = false;
                 });
}

}  // namespace perfhost::profile
