#include <perfhost/command.hpp>

#include "access_options.hpp"
#include "mem_record.hpp"
#include "mem_report.hpp"

namespace perfhost::mem {
namespace {

class Mem {
 public:
  static constexpr auto arguments = "record|report [ARGUMENT...]";
  static constexpr auto examples =
      "perfhost mem record -- ./server\n"
      "perfhost mem report";

  // These may come before the action, and the host then hands them on to it.
  void declare(Options& options) {
    accesses_.declare(options);
    const auto for_action = [](const Options::Use& /*use*/) {};
    const auto flag = [&](std::string_view names, std::string help) {
      options.custom(names, PERFHOST_VALUE_NONE, "", std::move(help), for_action);
    };
    const auto value = [&](std::string_view names, std::string name, std::string help) {
      options.custom(names, PERFHOST_VALUE_REQUIRED, std::move(name), std::move(help), for_action);
    };
    value("cpu,C", "LIST", "Only these CPUs, such as 0-3,8");
    value("input,i", "FILE", "report: the recording (default: perf.data)");
    flag("force,f", "report: read a file that another user owns");
    flag("hide-unresolved,U", "report: leave out samples that have no symbol");
    flag("dump-raw-samples,D", "report: print a line for each sample");
    value("field-separator,x", "TEXT", "report: separate the columns with this");
  }

  static int run(const Invocation& invocation) {
    if (invocation.arguments.empty()) throw UsageError("mem needs one of record and report");
    throw UsageError(
        unknown_name_message("action", invocation.arguments.front(), {"record", "report"}));
  }

 private:
  AccessOptions accesses_;
};

}  // namespace
}  // namespace perfhost::mem

PERFHOST_PLUGIN(
    perfhost::command<perfhost::mem::Mem>(
        "mem", "Profile loads and stores: where their data was, and what they cost"),
    perfhost::command<perfhost::mem::MemRecord>(
        "mem record,mem rec", "Sample loads and stores, with their addresses and costs"),
    perfhost::command<perfhost::mem::MemReport>("mem report,mem rep",
                                                "Show which memory accesses cost the most"))
