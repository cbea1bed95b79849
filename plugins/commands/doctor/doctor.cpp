#include <algorithm>
#include <perfhost/analysis.hpp>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/table_builder.hpp>

#include "checks.hpp"
#include "frontend/workflows/reading.hpp"
#include "recording_tables.hpp"
#include "runtime_checks.hpp"

namespace perfhost::doctor {
namespace {

class Doctor {
 public:
  static constexpr auto arguments = "[RECORDING]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto takes_options_of = "frames/1";
  static constexpr auto examples =
      "perfhost doctor\n"
      "perfhost doctor perf.data";
  static constexpr bool is_everyday = true;

  void declare(Options& options) {
    options.flag("force,f", force_, "Read a recording that another user owns");
    options.value("pid,p", pid_, "PID", "Say how to see the functions of a running process");
    sources_.declare(options);
    options.value("format", print_.format, "FORMAT", "The output format (default: text)");
  }

  int run(const Invocation& invocation) const {
    const auto& host = invocation.host;
    if (invocation.arguments.size() > 1) throw UsageError("expected one recording");
    if (pid_ && !invocation.arguments.empty()) throw UsageError("-p takes no recording");
    Printer printer(host, print_);
    if (pid_) {
      const auto finding = examine_process(host, kernel::Machine::from_environment(), *pid_);
      printer.print(table_of("Process " + std::to_string(*pid_), {finding}).build());
    } else if (invocation.arguments.empty()) {
      printer.print(machine_table(host).build());
    } else {
      auto recording = frontend::open_recording(
          host, invocation.arguments.front(), force_,
          {.inlines = false,
           .ordered_samples = false,
           .progress = true,
           .advice = model::Advice::none,
           .paths = {sources_.root, sources_.kernel_image, sources_.kernel_symbols}});
      auto tables = examine_recording(recording);
      recording.conclude();
      for (auto& table : tables) printer.print(table.build());
    }
    printer.finish();
    return 0;
  }

 private:
  static TableBuilder machine_table(const Host& host) {
    events::EventCatalog catalog(host, kernel::Machine::from_environment());
    auto findings = examine(catalog);
    std::ranges::move(examine_runtimes(host), std::back_inserter(findings));
    return table_of(
        "Linux " + catalog.machine().release() + " on " + kernel::Machine::architecture(),
        findings);
  }

  static TableBuilder table_of(std::string caption, const std::vector<Finding>& findings) {
    TableBuilder table;
    table.caption = std::move(caption);
    auto& subjects = table.add_column("subject", "What");
    auto& states = table.add_column("works", "Works");
    auto& details = table.add_column("detail", "Detail");
    for (const auto& finding : findings) {
      subjects.add_text(finding.subject);
      states.add_text(finding.works ? "yes" : "no");
      details.add_text(finding.detail);
    }
    return table;
  }

  NameSources sources_;
  std::optional<int> pid_;
  bool force_ = false;
  PrintSettings print_;
};

}  // namespace
}  // namespace perfhost::doctor

PERFHOST_PLUGIN(perfhost::command<perfhost::doctor::Doctor>(
    "doctor", "Show what can be measured here, or what is wrong with a recording"))
