// Written on the SDK alone.
#include <fmt/format.h>

#include <filesystem>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/suggest.hpp>
#include <perfhost/table_builder.hpp>

#include "picture.hpp"
#include "reader.hpp"
#include "support/printable.hpp"
#include "support/recording_folder.hpp"
#include "tracepoints.hpp"

namespace perfhost::timechart {
namespace {

TableBuilder table_of(const Chart& chart, const Lanes& lanes) {
  TableBuilder table;
  auto& name = table.add_column("comm", "Command");
  auto& tid = table.add_column("tid", "Tid", PERFHOST_COLUMN_SIGNED);
  auto& cpu = table.add_column("cpu", "CPU", PERFHOST_COLUMN_SIGNED);
  auto& activity = table.add_column("activity", "Activity");
  auto& start = table.add_column("start", "Start (ns)", PERFHOST_COLUMN_UNSIGNED);
  auto& length = table.add_column("length", "Length (ns)", PERFHOST_COLUMN_UNSIGNED);
  auto& amount = table.add_column("amount", "Amount", PERFHOST_COLUMN_UNSIGNED);
  const auto add = [&](const Task* task, std::span<const Span> spans) {
    const auto text = name.keep(task != nullptr ? printable(task->name) : "");
    for (const auto& span : spans) {
      name.add_borrowed_text(text);
      tid.add_integer(static_cast<std::uint64_t>(task != nullptr ? task->tid : -1));
      cpu.add_integer(static_cast<std::uint64_t>(span.cpu));
      activity.add_borrowed_text(name_of(span.activity));
      start.add_integer(span.start);
      length.add_integer(span.length());
      amount.add_integer(span.amount);
    }
  };
  for (const std::int32_t number : lanes.cpus) {
    add(nullptr, chart.cpus.at(number).idles);
    add(nullptr, chart.cpus.at(number).frequencies);
  }
  for (const auto* task : lanes.tasks) {
    add(task, task->states);
    add(task, task->calls);
  }
  return table;
}

class Timechart {
 public:
  static constexpr auto arguments = "[record [ARGUMENT...]]";
  static constexpr auto examples =
      "perfhost timechart record -- make\nperfhost timechart -p cc1plus -o build.svg";

  void declare(Options& options) {
    options.value("input,i", input_, "FILE", "The recording (default: perf.data; - is a pipe)");
    options.value("output,o", output_, "FILE",
                  "Where the picture goes (default: output.svg; - is standard output)");
    options.flag("force,f", reading_.force, "Read a file that another user owns");
    options.flag("quiet,q", is_quiet_, "Show no warnings or summary");
    options.value("format", format_, "FORMAT",
                  "svg (default), or a table of the bars: text, csv, json, or a plugin's");
    choice_.declare(options);
    style_.declare(options);
    reading_.names.declare(options);
  }

  int run(const Invocation& invocation) const {
    if (!invocation.arguments.empty())
      throw UsageError(unknown_name_message("action", invocation.arguments.front(), {"record"}));
    choice_.check();
    std::optional<Printer> printer;
    if (format_ != "svg") {
      if (output_) throw UsageError("a table goes to standard output, so -o has no use");
      printer.emplace(invocation.host, PrintSettings{.format = format_});
    }
    Recording recording(invocation.host, input_, reading_);
    auto chart = read_chart(recording);
    const auto profile = recording.profile();
    const auto lanes = choose_lanes(chart, profile, choice_);
    if (printer) {
      printer->print(table_of(chart, lanes).build());
      printer->finish();
    } else {
      save(invocation.host, chart, draw_svg(chart, lanes, profile, style_));
    }
    return 0;
  }

 private:
  void save(const Host& host, const Chart& chart, std::string_view picture) const {
    const auto path = output_.value_or("output.svg");
    if (path == "-") return write_stdout(picture);
    const auto recording = input_.empty() ? "perf.data" : input_ == "-" ? "/dev/stdin" : input_;
    std::error_code missing;
    if (std::filesystem::equivalent(recording, path, missing) || is_part_of(recording, path))
      throw UsageError("the output would replace the recording " + path);
    host.write_file(path, picture);
    if (is_quiet_) return;
    fmt::print(stderr, "Written {:.1f} seconds of trace to {}.\n",
               static_cast<double>(chart.end - chart.start) / 1e9, printable(path));
  }

  std::string input_;
  std::optional<std::string> output_;
  std::string format_ = "svg";
  bool is_quiet_ = false;
  Reading reading_;
  Choice choice_;
  Style style_;
};

class RecordCommand {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto examples =
      "perfhost timechart record -- make\nperfhost timechart record -I -- ./server";
  static constexpr auto passes_options_to = "record";

  void declare(Options& options) {
    options.flag("power-only,P", only_power_, "Record the CPUs' idle states and frequencies alone");
    options.flag("tasks-only,T", only_tasks_, "Record the switches and wakeups of tasks alone");
    options.flag("io-only,I", only_calls_, "Record the calls that read, write and poll alone");
    options.flag("callchain,g", with_stacks_, "Keep the stack at which each task stopped");
  }

  int run(const Invocation& invocation) const {
    if (only_power_ + only_tasks_ + only_calls_ > 1)
      throw UsageError("only one of -P, -T and -I may be given");
    std::vector<NamedOption> options = {{"all-cpus"}, {"mmap-pages", "1024"}};
    if (with_stacks_) options.push_back({"g"});
    if (only_calls_) {
      options.push_back({"event", call_events()});
      options.push_back({"exclude-perf"});  // Each write of the recording would make more.
    }
    if (!only_calls_ && !only_power_) options.push_back({"event", std::string(task_events)});
    if (!only_calls_ && !only_tasks_) options.push_back({"event", std::string(power_events)});
    invocation.host.run_command(
        {.command = "record", .options = options, .arguments = invocation.arguments});
    return 0;
  }

 private:
  bool only_power_ = false;
  bool only_tasks_ = false;
  bool only_calls_ = false;
  bool with_stacks_ = false;
};

}  // namespace
}  // namespace perfhost::timechart

PERFHOST_PLUGIN(perfhost::command<perfhost::timechart::Timechart>(
                    "timechart", "Draw what each CPU and task did over time, as an SVG"),
                perfhost::command<perfhost::timechart::RecordCommand>(
                    "timechart record,timechart rec,timechart reco,timechart recor",
                    "Record what timechart draws"))
