// Runs another command with the options and the file names that perf has for guests.
#include <map>
#include <perfhost/command.hpp>
#include <perfhost/suggest.hpp>

namespace perfhost {
namespace {

// As in perf, three letters will do.
std::string action_named(const std::string& typed) {
  const std::vector<std::string> actions = {"record", "report", "diff", "buildid-list"};
  for (const auto& action : actions) {
    if (typed.size() > 2 && action.starts_with(typed)) return action;
  }
  if (typed == "top" || typed == "stat") throw UsageError("kvm " + typed + " is not supported");
  throw UsageError(unknown_name_message("action", typed, actions));
}

class Kvm {
 public:
  static constexpr auto arguments = "record|report|diff|buildid-list [ARGUMENT...]";
  static constexpr auto examples =
      "perfhost kvm --guest record -a sleep 5\n"
      "perfhost kvm --guest report --guestkallsyms kallsyms.txt";

  void declare(Options& options) {
    options.flag("host", with_host_, "Sample and show the host too");
    options.flag("guest", with_guests_, "Sample and show the guests (default)");
    options.value("input,i", path_, "FILE",
                  "The recording (default: perf.data.guest, or perf.data.kvm with --host,\n"
                  "or perf.data.host with --host --no-guest)");
    options.value("output,o", path_, "FILE", "Another name for --input");
    options.value("guestkallsyms", files_["kallsyms"], "FILE",
                  "A copy of the guest's /proc/kallsyms");
    options.value("guestmodules", files_["modules"], "FILE", "A copy of the guest's /proc/modules");
    options.value("guestvmlinux", files_["vmlinux"], "FILE", "The ELF file of the guest's kernel");
    options.value("guestmount", files_["mount"], "FOLDER",
                  "Has each guest's root, in a folder named by its process id");
  }

  int run(const Invocation& invocation) const {
    const auto& [host, typed, command_line] = invocation;
    if (typed.empty()) throw UsageError("kvm needs one of record, report, diff and buildid-list");
    if (!with_host_ && !with_guests_) throw UsageError("--no-guest needs --host");
    const std::string side = !with_host_ ? "guest" : with_guests_ ? "both" : "host";
    CommandCall call{
        action_named(typed.front()), {{"guest-side", side}}, {typed.begin() + 1, typed.end()}};
    if (call.command == "buildid-list") call.options.clear();  // It lists the files of both.
    for (const auto& [name, path] : files_) {
      if (!path.empty()) call.options.push_back({"guest" + name, path});
    }
    if (call.command != "diff") {
      call.options.push_back({call.command == "record" ? "output" : "input",
                              path_.value_or("perf.data." + (side == "both" ? "kvm" : side))});
    } else if (path_) {
      throw UsageError("kvm diff takes its files as arguments, not from -i or -o");
    }
    host.run_command(call);
    return 0;
  }

 private:
  bool with_host_ = false;
  bool with_guests_ = true;
  std::optional<std::string> path_;
  std::map<std::string, std::string> files_;  // By the end of the option's name.
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::Kvm>(
    "kvm", "Profile the guests of this machine, from outside them"))
