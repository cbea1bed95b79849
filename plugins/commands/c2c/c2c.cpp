// Written on the SDK alone.
#include <unistd.h>

#include <fstream>
#include <perfhost/suggest.hpp>

#include "report.hpp"

namespace perfhost::c2c {
namespace {

struct C2cCommand {
  static constexpr auto arguments = "record|report [ARGUMENT...]";
  static constexpr auto examples =
      "perfhost c2c record ./my-program\n"
      "perfhost c2c report";

  static int run(const Invocation& invocation) {
    if (invocation.arguments.empty()) throw UsageError("c2c needs one of record and report");
    throw UsageError(
        unknown_name_message("action", invocation.arguments.front(), {"record", "report"}));
  }
};

// The kernel gives physical addresses only to those who may profile it.
bool may_see_physical_addresses() {
  int paranoia = 2;
  std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> paranoia;
  return geteuid() == 0 || paranoia <= 1;
}

// The options of `mem record` that take the next word, as they are typed.
std::set<std::string> options_with_values(const Host& host) {
  std::set<std::string> names = {"-p"};
  const auto table = host.load<perfhost_command>(PERFHOST_COMMAND_1, "mem record").table;
  check(table.describe(&names, [](void* list, const perfhost_option* foreign) {
    const auto option = received(foreign);
    if (option.value_kind != PERFHOST_VALUE_REQUIRED) return;
    auto& all = *static_cast<decltype(names)*>(list);
    all.insert(std::string{'-', option.short_name});
    if (option.long_name != nullptr) all.insert(std::string("--") + option.long_name);
  }));
  return names;
}

// `mem record` has other uses for the letters of --pid and --tid.
std::vector<std::string> with_long_names(const Host& host, std::vector<std::string> words) {
  const auto with_values = options_with_values(host);
  for (std::size_t at = 0; at < words.size() && words[at].starts_with('-') && words[at] != "--";) {
    auto& word = words[at];
    at += with_values.contains(word) ? 2 : 1;
    if (word.starts_with("-p") || word.starts_with("-t"))
      word = std::string("--") + word[1] + (word.size() > 2 ? "id=" : "id") + word.substr(2);
  }
  return words;
}

class RecordCommand {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto examples =
      "perfhost c2c record -g ./my-program\n"
      "perfhost c2c record -a --ldlat 70 sleep 10";
  static constexpr auto passes_options_to = "mem record";

  // These have other letters than in `mem record`.
  void declare(Options& options) {
    pass_on(options, "all-user,u", "", "Sample user space alone");
    pass_on(options, "all-kernel,k", "", "Sample the kernel alone");
    pass_on(options, "ldlat,l", "CYCLES", "Sample only loads this slow (default: 30)");
    pass_on(options, "pid,p", "PID[,...]", "Record these running processes");
    pass_on(options, "tid,t", "TID[,...]", "Record these running threads");
  }

  int run(const Invocation& invocation) const {
    CommandCall call{"mem record", {{"sample-cpu"}}};
    if (may_see_physical_addresses()) call.options.push_back({"phys-data"});
    call.options.insert(call.options.end(), passed_.begin(), passed_.end());
    // perf's users put the options of `record` after "--".
    const auto& rest = invocation.arguments;
    if (!rest.empty() && rest.front().starts_with('-')) {
      call.words = with_long_names(invocation.host, rest);
    } else {
      call.arguments = rest;
    }
    invocation.host.run_command(call);
    return 0;
  }

 private:
  void pass_on(Options& options, std::string_view names, const std::string& value,
               std::string help) {
    options.custom(names, value.empty() ? PERFHOST_VALUE_NONE : PERFHOST_VALUE_REQUIRED, value,
                   std::move(help),
                   [this, name = names.substr(0, names.find(','))](const auto& use) {
                     passed_.push_back(
                         {std::string(name), std::optional<std::string>(use.value), use.negated});
                   });
  }

  std::vector<NamedOption> passed_;
};

}  // namespace
}  // namespace perfhost::c2c

PERFHOST_PLUGIN(perfhost::command<perfhost::c2c::C2cCommand>(
                    "c2c", "Find the cache lines that CPUs take from each other"),
                perfhost::command<perfhost::c2c::RecordCommand>(
                    "c2c record,c2c rec,c2c reco,c2c recor",
                    "Sample loads and stores, with their addresses and CPUs"),
                perfhost::command<perfhost::c2c::ReportCommand>(
                    "c2c report,c2c rep,c2c repo,c2c repor",
                    "Show the contended cache lines, by offset, variable, code and CPU"))
