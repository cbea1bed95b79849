// A command that leaves the grouping to the analysis interface.
#include <perfhost/analysis.hpp>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

namespace {

struct Grouped {
  static constexpr auto arguments = "FILE KEYS";

  static int run(const perfhost::Invocation& invocation) {
    perfhost::Printer printer(invocation.host, {.format = "csv"});
    perfhost::Recording recording(invocation.host, invocation.arguments.at(0));
    recording.group({invocation.arguments.at(1)},
                    [&](const perfhost::Table& table) { printer.print(table); });
    printer.finish();
    return 0;
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::command<Grouped>("grouped", "Group a recording"))
