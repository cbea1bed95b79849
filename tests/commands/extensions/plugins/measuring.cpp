// Commands that measure running programs.
#include <sys/mman.h>
#include <unistd.h>

#include <perfhost/capture.hpp>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

namespace {

using namespace perfhost;

struct LiveFaults {
  static constexpr auto arguments = "COMMAND...";

  Sampling sampling{.target = {}, .events = "faults:u", .period = 1};

  void declare(Options& options) {
    options.value("event,e", sampling.events, "EVENT", "What to sample");
  }

  int run(const Invocation& invocation) {
    sampling.target.command = invocation.arguments;
    Printer printer(invocation.host, {.format = "csv", .separator = {}, .destination = {}});
    LiveRecording recording(invocation.host, sampling);
    recording.group({.keys = "symbol"}, [&](const Table& table) { printer.print(table); });
    printer.finish();
    return recording.exit_status();
  }
};

// Touches that many new pages between two readings.
struct CountFaults {
  static constexpr auto arguments = "EVENTS PAGES";

  static int run(const Invocation& invocation) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t size = page * std::stoul(invocation.arguments.at(1));
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    const Counters counters(invocation.host, invocation.arguments.at(0),
                            {.tids = std::to_string(gettid())});
    counters.read();  // The first reading has faults of its own.
    const auto before = counters.read();
    for (std::size_t offset = 0; offset < size; offset += page)
      static_cast<volatile char*>(memory)[offset] = 1;
    for (std::size_t index = 0; const auto& count : counters.read()) {
      write_stdout(std::string(view(count.event)) + " " +
                   std::to_string(count.value - before.at(index++).value) + "\n");
    }
    return 0;
  }
};

// Its -o hides that of `record`.
struct RecordFaults {
  static constexpr auto arguments = "COMMAND...";
  static constexpr auto passes_options_to = "record";

  std::string stem = "faults";

  void declare(Options& options) { options.value("stem,o", stem, "NAME", "Write NAME.data"); }

  int run(const Invocation& invocation) const {
    invocation.host.run_command(
        {.command = "record",
         .options = {{"event", "faults:u"}, {"count", "1"}, {"output", stem + ".data"}},
         .arguments = invocation.arguments});
    return 0;
  }
};

}  // namespace

PERFHOST_PLUGIN(command<LiveFaults>("live-faults", "Sample page faults"),
                command<CountFaults>("count-faults", "Count its own page faults"),
                command<RecordFaults>("record-faults", "Record page faults"))
