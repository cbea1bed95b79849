// A command:  perfhost --plugin ./depths.so depths -i perf.data
#include <map>
#include <perfhost/analysis.hpp>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/table_builder.hpp>

namespace {

// Counts samples by how deep their call stack is.
struct Depths {
  std::string input;
  bool inlined = false;
  perfhost::PrintSettings print;

  void declare(perfhost::Options& options) {
    options.value("input,i", input, "FILE", "The recording (default: perf.data)");
    options.flag("inline", inlined, "Count inlined functions too");
    options.value("format", print.format, "FORMAT", "The output format (default: text)");
  }

  int run(const perfhost::Invocation& invocation) const {
    perfhost::Printer printer(invocation.host, print);
    perfhost::Recording recording(invocation.host, input);

    // Sum by stack first: there are far fewer stacks than samples.
    std::map<std::uint32_t, std::uint64_t> by_stack;
    while (const auto samples = recording.read()) {
      for (const auto sample : *samples) by_stack[sample.stack] += sample.count;
    }
    std::map<std::uint64_t, std::uint64_t> by_depth;
    const auto profile = recording.profile();
    for (const auto& [stack, count] : by_stack) by_depth[depth_of(profile, stack)] += count;

    perfhost::TableBuilder table;
    auto& depths = table.add_column("depth", "Depth", PERFHOST_COLUMN_UNSIGNED);
    auto& counts = table.add_column("samples", "Samples", PERFHOST_COLUMN_UNSIGNED);
    for (const auto& [depth, count] : by_depth) {
      depths.add_integer(depth);
      counts.add_integer(count);
    }
    printer.print(table.build());
    printer.finish();
    return 0;
  }

  std::uint64_t depth_of(const perfhost::Profile& profile, std::uint32_t stack) const {
    std::uint64_t depth = 0;
    while (stack != PERFHOST_NO_STACK) {
      const auto frame = profile.frame(stack);
      depth += inlined ? profile.expand_inlines(frame.location).size() : 1;
      stack = frame.caller;
    }
    return depth;
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::command<Depths>("depths", "Count samples by the depth of their stacks"))
