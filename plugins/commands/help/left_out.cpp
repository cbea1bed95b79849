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
    {"sched", "replay", "run the program again, or use `perfhost bench sched`"},
    {"annotate,report,script,top", "--addr2line", "it reads source lines itself"},
    {"annotate,report,top", "--objdump", "it disassembles by itself"},
    {"annotate,report", "--gtk", "use `perfhost export -o perf.html`"},
    {"annotate", "--data-type,--insn-stat,--type-stat",
     "`perfhost mem report -s symbol_daddr` names the variables"},
    {"data convert", "--to-ctf", "use --to-json, or `perfhost export`"},
    {"inject", "--guest-data,--vm-time-correlation",
     "sample guests from their host, with `perfhost kvm record`"},
    {"mem report", "--type-profile,-T", "-s symbol_daddr names the variables"},
    {"probe", "--bootconfig", "use --definition, and copy its line into the boot configuration"},
    {"probe", "--cache", "it keeps no cache, so add the probe again"},
    {"record", "--clang-opt,--clang-path", "load a BPF program with bpftool"},
    {"record", "--group", "write the group as -e '{A,B}'"},
    {"record", "--setup-filter", "filter when reading, as with `perfhost report --comms`"},
    {"stat", "--iostat", "name the uncore_iio events with -a -e"},
    {"stat", "--record-tpebs", "`perfhost record -W` samples each instruction's latency"},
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
