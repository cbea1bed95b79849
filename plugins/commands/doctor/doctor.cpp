#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/table_builder.hpp>

#include "checks.hpp"

namespace perfhost::doctor {
namespace {

class Doctor {
 public:
  void declare(Options& options) {
    options.value("format", print_.format, "NAME", "The output format (default: text)");
  }

  int run(const Invocation& invocation) const {
    Printer printer(invocation.host, print_);
    events::EventCatalog catalog(invocation.host, kernel::Machine::from_environment());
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
    printer.print(table.build());
    printer.finish();
    return 0;
  }

 private:
  PrintSettings print_;
};

}  // namespace
}  // namespace perfhost::doctor

PERFHOST_PLUGIN(perfhost::command<perfhost::doctor::Doctor>(
    "doctor", "Show what can be measured here, and why the rest cannot"))
