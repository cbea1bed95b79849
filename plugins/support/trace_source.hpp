#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <perfhost/options.hpp>

namespace perfhost {

// The recording of a command that analyses tracepoints.
struct TraceSource {
  std::string path;
  bool force = false;
  bool dumps = false;

  void declare(Options& options) {
    options.value("input,i", path, "FILE",
                  "The recording (default: perf.data; - is standard input)");
    options.flag("force,f", force, "Read a file that another user owns");
  }

  void declare_dump(Options& options) {
    options.flag("dump-raw-trace,D", dumps, "First print the bytes and fields of every record");
  }

  void dump_if_asked(const Host& host) const {
    if (!dumps) return;
    struct stat input{};
    if (path == "-" ||
        (path.empty() && fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode)))
      throw UsageError("-D reads the recording twice, so name a file with -i");
    host.run_command({"script",
                      {{"dump-raw-trace"},
                       {"quiet"},
                       {"force", std::nullopt, !force},
                       {"input", path.empty() ? "perf.data" : path}}});
  }
};

// For an action that records, since perf takes -f before any action.
inline void declare_unneeded_force(Options& options) {
  options.custom("force,f", PERFHOST_VALUE_NONE, "",
                 "As in perf. No file is read, so none is ever refused",
                 [](const Options::Use& /*use*/) {});
}

}  // namespace perfhost
