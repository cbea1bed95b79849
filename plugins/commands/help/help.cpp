#include <perfhost/command.hpp>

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
  static int run(const perfhost::Invocation& invocation) {
    invocation.host.run({"--version"});
    return 0;
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::command<Help>("help", "List the commands, or the options of one"),
                perfhost::command<Version>("version", "Show the version"))
