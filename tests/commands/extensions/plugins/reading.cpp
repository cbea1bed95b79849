// Commands that show what the SDK tells them of perf.data.
#include <array>
#include <perfhost/analysis.hpp>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

namespace {

using namespace perfhost;
using std::to_string;

void print_line(const std::string& line) { write_stdout(line + "\n"); }

std::string describe(const Profile& profile, const Change& change) {
  constexpr std::array kinds = {"",     "in",     "out",  "preempted", "fork",
                                "exec", "rename", "exit", "mapping"};
  const auto thread = profile.thread(change.thread);
  auto text = to_string(change.time) + " " + kinds.at(change.kind) + " " + to_string(thread.tid) +
              " " + std::string(thread.name);
  if (change.other_thread != PERFHOST_NO_THREAD)
    text += " other " + to_string(profile.thread(change.other_thread).tid);
  if (change.kind != PERFHOST_CHANGE_MAPPING) return text;
  return text + " " + std::string(profile.file(change.file).path) + " " + to_string(change.start) +
         "+" + to_string(change.length) + "@" + to_string(change.file_offset);
}

struct Changes {
  bool is_wanted = true;

  void declare(Options& options) { options.flag("wanted", is_wanted, "Ask for changes"); }

  int run(const Invocation& invocation) const {
    Recording recording(invocation.host, "", {.wants_changes = is_wanted});
    while (const auto samples = recording.read()) {
      std::uint32_t row = 0;
      const auto print_samples_before = [&](std::uint32_t end) {
        for (; row < end; ++row) print_line(to_string((*samples)[row].time) + " sample");
      };
      for (const auto& change : samples->changes()) {
        print_samples_before(change.next_row);
        print_line(describe(recording.profile(), change));
      }
      print_samples_before(samples->size());
    }
    return 0;
  }
};

// Asks after the end, in the thread of the last sample.
struct Locate {
  static constexpr auto arguments = "ADDRESS TIME...";

  static int run(const Invocation& invocation) {
    Recording recording(invocation.host, "", {.wants_changes = true});
    std::uint32_t thread = 0;
    while (const auto samples = recording.read()) {
      for (const auto sample : *samples) thread = sample.thread;
    }
    const auto profile = recording.profile();
    const auto address = std::stoull(invocation.arguments.at(0), nullptr, 16);
    for (const auto& time : std::span(invocation.arguments).subspan(1)) {
      const auto location = profile.locate(thread, std::stoull(time), address);
      print_line(std::string(profile.file(location.file).path) + " " + to_string(location.address));
    }
    return 0;
  }
};

struct Group {
  static constexpr auto takes_options_of = "sort-key/1,format/1,stack-filter/1";

  Grouping grouping{.keys = "symbol"};
  bool measures = false;
  PrintSettings print;

  void declare(Options& options) {
    options.value("sort,s", grouping.keys, "KEY[,...]", "The keys");
    options.value("chains", grouping.chains, "HOW", "The call chains");
    options.flag("children", grouping.children, "Charge callers too");
    options.flag("measures", measures, "Sum each sample's time, and 2");
    options.value("format", print.format, "FORMAT", "The output format");
  }

  int run(const Invocation& invocation) const {
    Printer printer(invocation.host, print);
    Recording recording(invocation.host, "");
    const auto show = [&](const Table& table) { printer.print(table); };
    if (measures) {
      MeasuredSamples measured({{"times", "Times"}, {"twos", "Twos"}});
      while (const auto samples = recording.read()) {
        for (const auto sample : *samples) measured.add(sample, {sample.time, 2});
      }
      recording.group(grouping, measured, show);
    } else {
      recording.group(grouping, show);
    }
    printer.finish();
    return 0;
  }
};

// Seven rows, in parts of the given length.
struct Squares {
  unsigned part = 100;
  PrintSettings print;

  void declare(Options& options) {
    options.value("part", part, "ROWS", "The length of a part");
    options.value("format", print.format, "FORMAT", "The output format");
  }

  int run(const Invocation& invocation) const {
    Printer printer(invocation.host, print);
    TableBuilder table;
    table.caption = "Squares";
    auto& squares = table.add_column("square", "Square", PERFHOST_COLUMN_UNSIGNED);
    auto& names = table.add_column("name", "Name");
    for (unsigned number = 1; number <= 7; ++number) {
      squares.add_integer(std::uint64_t{number} * number);
      names.add_text("of " + to_string(number));
      if (number % part == 0) printer.print_part(table);
    }
    printer.print(table.build());
    printer.finish();
    return 0;
  }
};

}  // namespace

PERFHOST_PLUGIN(command<Changes>("changes", "List changes and samples"),
                command<Locate>("locate", "Name an address at some times"),
                command<Group>("group", "Group samples"),
                command<Squares>("squares", "Print a table in parts"))
