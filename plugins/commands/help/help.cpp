#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "build_options.hpp"

namespace {

struct Help {
  static constexpr auto arguments = "[COMMAND]";

  static int run(const perfhost::Invocation& invocation) {
    auto words = invocation.arguments;
    words.insert(words.begin(), "--help");
    invocation.host.run(words);
    return 0;
  }
};

struct Version {
  bool shows_build_options = false;

  void declare(perfhost::Options& options) {
    options.flag("build-options", shows_build_options,
                 "Also list the features, as perf names them");
  }

  int run(const perfhost::Invocation& invocation) const {
    invocation.host.run({"--version"});
    if (shows_build_options) perfhost::write_stdout(describe_build_options(invocation.host));
    return 0;
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::command<Help>("help", "List the commands, or the options of one"),
                perfhost::command<Version>("version", "Show the version"))
