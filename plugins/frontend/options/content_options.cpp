#include "frontend/options/content_options.hpp"

#include <ctime>
#include <map>
#include <perfhost/suggest.hpp>

#include "engine/dump/value_text.hpp"
#include "engine/events/syntax.hpp"
#include "engine/unwind/architecture.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::frontend {
namespace {

// From the lowest bit up.
constexpr std::string_view branch_kinds =
    "u k hv any any_call any_ret ind_call abort_tx in_tx no_tx cond stack ind_jmp call no_flags "
    "no_cycles save_type hw_index priv";

std::uint64_t parse_branch_filter(std::string_view list) {
  std::vector<std::string> names;
  for (TextScanner words(branch_kinds); !words.done();) names.emplace_back(words.word());
  std::uint64_t mask = 0;
  for (const auto& word : split_list(list)) {
    const auto found = std::ranges::find(names, events::lower_case(word));
    if (found == names.end()) throw Error(unknown_name_message("kind of branch", word, names));
    mask |= std::uint64_t{1} << (found - names.begin());
  }
  const bool names_kind = (mask & ~std::uint64_t{PERF_SAMPLE_BRANCH_PLM_ALL}) != 0;
  return names_kind ? mask : mask | PERF_SAMPLE_BRANCH_ANY;
}

int parse_clock(std::string_view text) {
  const std::map<std::string, int> clocks = {{"realtime", CLOCK_REALTIME},
                                             {"real", CLOCK_REALTIME},
                                             {"monotonic", CLOCK_MONOTONIC},
                                             {"mono", CLOCK_MONOTONIC},
                                             {"monotonic_raw", CLOCK_MONOTONIC_RAW},
                                             {"raw", CLOCK_MONOTONIC_RAW},
                                             {"boottime", CLOCK_BOOTTIME},
                                             {"boot", CLOCK_BOOTTIME},
                                             {"tai", CLOCK_TAI}};
  const auto typed = events::lower_case(text);
  std::vector<std::string> names;
  for (const auto& [name, clock] : clocks) {
    if (typed == name || typed == "clock_" + name || typed == std::to_string(clock)) return clock;
    names.push_back(name);
  }
  throw Error(unknown_name_message("clock", text, names));
}

// Without a list, the general registers.
std::uint64_t parse_registers(const Options::Use& use) {
  if (use.negated) return 0;
  const auto cpu = kernel::Machine::architecture();
  if (!use.value) {
    const auto* architecture = unwind::find_architecture(cpu);
    if (architecture == nullptr) throw Error("name the registers: there is no default on " + cpu);
    return architecture->registers_to_sample;
  }
  auto names = dump::register_names(cpu, UINT64_MAX);
  for (auto& name : names) name = events::lower_case(name);
  std::uint64_t mask = 0;
  for (const auto& word : split_list(events::lower_case(*use.value))) {
    std::uint64_t bits = 0;
    for (std::size_t bit = 0; bit < names.size(); ++bit)
      bits |= std::uint64_t{names[bit] == word} << bit;
    if (bits == 0 || word == "unknown") {
      std::erase(names, "unknown");
      throw Error(unknown_name_message("register", word, names));
    }
    mask |= bits;
  }
  return mask;
}

void declare_fields(Options& options, capture::Content& content) {
  const auto field = [&](std::string_view names, std::uint64_t bits, std::string help) {
    options.custom(names, PERFHOST_VALUE_NONE, "", std::move(help),
                   [&content, bits](const Options::Use& use) {
                     (use.negated ? content.dropped_fields : content.fields) |= bits;
                     (use.negated ? content.fields : content.dropped_fields) &= ~bits;
                   });
  };
  field("data,d", PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC, "Record the addresses of data");
  field("phys-data", PERF_SAMPLE_PHYS_ADDR, "Record the physical addresses of data");
  field("data-page-size", PERF_SAMPLE_DATA_PAGE_SIZE, "Record the size of the data's page");
  field("code-page-size", PERF_SAMPLE_CODE_PAGE_SIZE, "Record the size of the code's page");
  field("weight,W", PERF_SAMPLE_WEIGHT_STRUCT, "Record each sample's cost, such as a latency");
  field("transaction", PERF_SAMPLE_TRANSACTION, "Record the flags of memory transactions");
  field("raw-samples,R", PERF_SAMPLE_RAW | PERF_SAMPLE_CPU, "Record each event's raw data");
  field("sample-cpu", PERF_SAMPLE_CPU, "Record the CPU (default for the whole system)");
  field("sample-identifier", PERF_SAMPLE_IDENTIFIER, "Record the event's id (default for several)");
  field("timestamp,T", PERF_SAMPLE_TIME, "Record times (default)");
  field("period,P", PERF_SAMPLE_PERIOD, "Record each sample's period (default unless it is fixed)");
  field("all-cgroups", PERF_SAMPLE_CGROUP, "Record each sample's cgroup");
}

}  // namespace

void declare_branches(Options& options, capture::Content& content) {
  options.custom("branch-any,b", PERFHOST_VALUE_NONE, "", "Record the last branches of each sample",
                 [&](const Options::Use& use) {
                   content.branches = use.negated ? 0 : parse_branch_filter("any");
                 });
  options.on_value(
      "branch-filter,j", "KIND[,...]",
      "Record the last branches of these kinds: any_call, any_ret,\ncond, u, k and more",
      [&](std::string_view list) { content.branches = parse_branch_filter(list); });
}

void declare_content(Options& options, capture::Content& content) {
  declare_fields(options, content);
  declare_branches(options, content);
  options.flag("running-time", content.running_times,
               "With the counts of :S, record how long they had a counter");
  options.custom("user-callchains", PERFHOST_VALUE_NONE, "",
                 "Record call stacks without the kernel's frames",
                 [&](const Options::Use& use) { content.kernel_frames = use.negated; });
  options.custom("kernel-callchains", PERFHOST_VALUE_NONE, "",
                 "Record call stacks of the kernel's frames alone",
                 [&](const Options::Use& use) { content.user_frames = use.negated; });
  options.on_value("clockid,k", "CLOCK",
                   "Take times from monotonic (default), monotonic_raw,\nrealtime, boottime or tai",
                   [&](std::string_view text) { content.clock = parse_clock(text); });
  options.custom("user-regs", PERFHOST_VALUE_ATTACHED, "NAME,...",
                 "Record the registers of user space",
                 [&](const Options::Use& use) { content.user_registers = parse_registers(use); });
  options.custom(
      "intr-regs,I", PERFHOST_VALUE_ATTACHED, "NAME,...", "Record the registers at the interrupt",
      [&](const Options::Use& use) { content.interrupt_registers = parse_registers(use); });
  options.flag("stat,s", content.thread_counts, "Record each thread's count as it ends");
  options.flag("switch-events", content.switches, "Record context switches");
  options.flag("latency", content.switches, "Record context switches, for report --latency");
  options.flag("namespaces", content.namespaces, "Record each thread's namespaces");
}

}  // namespace perfhost::frontend
