// A command with a section of its own in the perfconfig files.
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

namespace {

struct Greeter {
  int times = 1;

  void declare(perfhost::Options& options) {
    options.value("times", times, "N", "How often to greet");
    options.default_from("greeter.times");
  }

  int run(const perfhost::Invocation& invocation) const {
    const auto word = invocation.host.setting("greeter.word");
    for (int index = 0; index < times; ++index) {
      perfhost::write_stdout(std::string(word ? word->value : "hello") + '\n');
    }
    return 0;
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::command<Greeter>("greeter", "Greet"))
