#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "checks.hpp"
#include "frontend/workflows/child_process.hpp"
#include "parallel.hpp"
#include "workloads.hpp"

namespace perfhost::self_test {
namespace {

struct Check {
  std::string_view name;
  void (*run)(Trial&);
};

// Scripts choose checks by number, so a new one goes last.
constexpr auto checks = std::to_array<Check>({
    {"Parse events", check_event_parsing},
    {"Parse and open a group", check_groups},
    {"Count a software event", check_counting},
    {"Count a command with stat", check_counting_a_command},
    {"Count a hardware event", check_hardware_counting},
    {"Count a tracepoint", check_tracepoint_counting},
    {"Sample parsing", check_sample_parsing},
    {"Sample parsing without sample_id_all", check_parsing_without_trailers},
    {"Filter rows", check_filtering},
    {"Sort rows", check_sorting},
    {"Cumulate rows", check_cumulating},
    {"Event times", check_event_times},
    {"Breakpoints on data", check_data_breakpoints},
    {"Breakpoints on code", check_code_breakpoints},
    {"Backward ring buffer", check_backward_ring},
    {"CPU topology through a file", check_topology},
    {"DWARF unwinding", check_unwinding},
    {"Object code reading", check_object_code},
    {"Scale multiplexed hardware counts", check_multiplexing},
    {"Sample a hardware event", check_hardware_sampling},
    {"Precise hardware samples", check_precision},
    {"Stacks of hardware samples", check_hardware_stacks},
    {"Symbols", check_symbols},
});

constexpr unsigned most_seconds = 120;

enum Verdict : int { passed, failed, skipped };

using frontend::Outcome;
using frontend::Scratch;

std::size_t number_of(const Check& check) {
  return static_cast<std::size_t>(&check - checks.data()) + 1;
}

bool matches(const Check& check, const std::string& word) {
  if (word.find_first_not_of("0123456789") == std::string::npos)
    return word == std::to_string(number_of(check));
  return strcasestr(std::string(check.name).c_str(), word.c_str()) != nullptr;
}

bool matches_any(const Check& check, const Words& words) {
  return std::ranges::any_of(words, [&](const auto& word) { return matches(check, word); });
}

// A mistyped word must not look like success.
void require_matches(const Words& words) {
  for (const auto& word : words) {
    if (std::ranges::none_of(checks, [&](const Check& check) { return matches(check, word); }))
      throw UsageError("no check matches '" + word + "': see 'perfhost test list'");
  }
}

class Test {
 public:
  static constexpr auto arguments = "[list] [NUMBER|WORD...]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto examples =
      "perfhost test\n"
      "perfhost test list";

  void declare(Options& options) {
    options.flag("verbose,v", settings_.is_verbose, "Show each command and comparison");
    options.on_value("skip,s", "LIST", "Skip these numbers or words",
                     [this](std::string_view list) {
                       for (auto& word : split_list(list)) unwanted_.push_back(std::move(word));
                     });
    options.flag("dont-fork,F", stays_in_process_, "Run the checks in this process, to debug one");
    options.value("workload,w", workload_, "NAME",
                  "Run a program to profile, such as '-w thloop 5'. These take seconds: noploop,\n"
                  "thloop, leafloop, sqrtloop and datasym. brstack takes a number of rounds, and\n"
                  "landlock, rows, stack and loops take nothing");
    options.flag("parallel,p", is_parallel_, "Run as many checks at a time as there are CPUs");
    options.custom("sequential,S", PERFHOST_VALUE_NONE, "", "Run one check at a time (default)",
                   [this](const Options::Use& use) { is_parallel_ = use.negated; });
    options.value("dso", settings_.symbol_file, "FILE",
                  "The program or library that the check 'Symbols' reads");
    options.value("objdump", settings_.objdump, "PROGRAM",
                  "Make the check 'Object code reading' compare with this objdump too");
  }

  int run(const Invocation& invocation) const {
    if (workload_) {
      run_workload(*workload_, invocation.arguments);
      return 0;
    }
    auto words = invocation.arguments;
    const bool only_lists = !words.empty() && words.front() == "list";
    if (only_lists) words.erase(words.begin());
    require_matches(words);
    require_matches(unwanted_);
    if (is_parallel_ && stays_in_process_) throw UsageError("-p and -F cannot be combined");
    std::vector<Job> jobs;
    for (const auto& check : checks) {
      if (!words.empty() && !matches_any(check, words)) continue;
      if (only_lists) {
        write_stdout(fmt::format("{:3}: {}\n", number_of(check), check.name));
      } else {
        jobs.emplace_back([&] { return run_and_print(invocation.host, check) != failed; });
      }
    }
    return (is_parallel_ ? run_in_parallel(jobs) : run_in_turn(jobs)) ? 0 : 1;
  }

 private:
  Verdict run_and_print(const Host& host, const Check& check) const {
    const auto heading = fmt::format("{:3}: {:38}:", number_of(check), check.name);
    if (settings_.is_verbose) write_stdout(heading + "\n");
    auto [verdict, reason] =
        matches_any(check, unwanted_) ? Outcome{skipped, "as asked"} : isolate(host, check);
    std::ranges::replace(reason, '\n', ' ');
    write_stdout(verdict == passed ? heading + " Ok\n"
                                   : fmt::format("{} {} ({})\n", heading,
                                                 verdict == skipped ? "Skip" : "FAILED!", reason));
    flush_stdout();
    return static_cast<Verdict>(verdict);
  }

  // A check that crashes or hangs fails alone.
  Outcome isolate(const Host& host, const Check& check) const {
    const Scratch scratch;
    if (stays_in_process_) {
      scratch.allow_interruptions();
      return attempt(host, check, scratch);
    }
    return frontend::try_in_child(scratch, most_seconds,
                                  [&] { return attempt(host, check, scratch); });
  }

  Outcome attempt(const Host& host, const Check& check, const Scratch& scratch) const {
    try {
      Trial trial(host, scratch.path(), settings_);
      check.run(trial);
      return {passed};
    } catch (const Skip& skip) {
      return {skipped, skip.what()};
    } catch (const std::exception& error) {
      return {failed, error.what()};
    }
  }

  Words unwanted_;
  std::optional<std::string> workload_;
  Trial::Settings settings_;
  bool is_parallel_ = false;
  bool stays_in_process_ = false;
};

}  // namespace
}  // namespace perfhost::self_test

PERFHOST_PLUGIN(perfhost::command<perfhost::self_test::Test>(
    "test", "Check this installation against the running kernel"))
