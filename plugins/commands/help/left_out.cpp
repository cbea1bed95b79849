// The commands and options of perf that perfhost leaves out.
#include "left_out.hpp"

#include <algorithm>
#include <array>
#include <perfhost/options.hpp>

namespace perfhost {
namespace {

struct Omission {
  std::string_view commands;  // Both are lists with commas.
  std::string_view words;
  const char* instead;
};

constexpr auto omissions = std::to_array<Omission>({
    {"", "daemon", "use `perfhost agent`, or `perfhost record --keep`"},
    {"", "iostat", "name the uncore_iio events in `perfhost stat -a -e`"},
    {"", "--debug,--debug-file", "put -v after the command; it writes to standard error"},
    {"", "--debugfs-dir", "set TRACEFS_PATH"},
    {"", "--exec-path", "`perfhost plugins list` shows where the commands are"},
    {"", "--html-path", "the manual is in share/doc/perfhost"},
    {"", "--list-opts", "use --complete --"},
    {"", "--paginate,-p", "pipe the output into your pager"},
    {"annotate,report", "--gtk", "use `perfhost export -o perf.html`"},
    {"annotate", "--data-type,--insn-stat,--type-stat",
     "`perfhost mem report -s symbol_daddr` names the variables"},
    {"c2c report", "--stitch-lbr", "record with --call-graph auto, whose stacks are whole"},
    {"data convert", "--to-ctf", "use --to-json, or `perfhost export`"},
    {"ftrace latency", "--use-bpf,-b", "run it without, or use `perfhost latency`"},
    {"inject", "--guest-data,--vm-time-correlation",
     "sample guests from their host, with `perfhost kvm record`"},
    {"kvm,script", "--guest-code", "use --guestmount, or --guestkallsyms"},
    {"kwork report,kwork latency,kwork top", "--use-bpf,-b", "run `perfhost kwork record` first"},
    {"list", "--cputype", "use --unit, as in --unit cpu_atom"},
    {"lock", "info", "use `perfhost lock contention` with -t or -l"},
    {"lock contention", "--map-nr-entries,-M", "there is no map to fill; -m sizes the buffers"},
    {"mem report", "--type-profile,-T", "-s symbol_daddr names the variables"},
    {"probe", "--cache", "it keeps no cache, so add the probe again"},
    {"record", "--clang-opt,--clang-path", "load a BPF program with bpftool"},
    {"record", "--group", "write the group as -e '{A,B}'"},
    {"record", "--setup-filter", "filter when reading, as with `perfhost report --comms`"},
    {"report", "--samples", "`perfhost script --symbols NAME` lists a function's samples"},
    {"sched", "replay", "run the program again, or use `perfhost bench sched`"},
    {"stat", "--iostat", "name the uncore_iio events with -a -e"},
    {"stat", "--record-tpebs", "`perfhost record -W` samples each instruction's latency"},
    {"top", "--force", "run it as the user who owns the process and its perf map"},
    {"trace", "--map-dump", "use `bpftool map dump`"},
});

bool lists(std::string_view list, std::string_view word) {
  return list == word || std::ranges::count(split_list(list), word) != 0;
}

}  // namespace

const char* instead_of(const char* command, const char* word) {
  const auto* found = std::ranges::find_if(omissions, [&](const Omission& each) {
    return lists(each.commands, command) && lists(each.words, word);
  });
  return found != omissions.end() ? found->instead : nullptr;
}

}  // namespace perfhost
