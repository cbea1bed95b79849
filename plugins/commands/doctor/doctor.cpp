#include <perfhost/analysis.hpp>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/table_builder.hpp>

#include "checks.hpp"
#include "frontend/workflows/reading.hpp"
#include "recording_tables.hpp"

namespace perfhost::doctor {
namespace {

class Doctor {
 public:
  static constexpr auto arguments = "[RECORDING]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;

  void declare(Options& options) {
    options.flag("force,f", force_, "Read a recording that another user owns");
    sources_.declare(options);
    options.value("format", print_.format, "FORMAT", "The output format (default: text)");
  }

  int run(const Invocation& invocation) const {
    const auto& host = invocation.host;
    if (invocation.arguments.size() > 1) throw UsageError("expected one recording");
    Printer printer(host, print_);
    if (invocation.arguments.empty()) {
      printer.print(machine_table(host).build());
    } else {
      auto recording = frontend::open_recording(
          host, perfdata::Input::open(invocation.arguments.front(), force_),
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
    TableBuilder table;
    table.caption =
        "Linux " + catalog.machine().release() + " on " + kernel::Machine::architecture();
    auto& subjects = table.add_column("subject", "What");
    auto& states = table.add_column("works", "Works");
    auto& details = table.add_column("detail", "Detail");
    for (const auto& finding : examine(catalog)) {
      subjects.add_text(finding.subject);
      states.add_text(finding.works ? "yes" : "no");
      details.add_text(finding.detail);
    }
    return table;
  }

  NameSources sources_;
  bool force_ = false;
  PrintSettings print_;
};

}  // namespace
}  // namespace perfhost::doctor

PERFHOST_PLUGIN(perfhost::command<perfhost::doctor::Doctor>(
    "doctor", "Show what can be measured here, or what is wrong with a recording"))
