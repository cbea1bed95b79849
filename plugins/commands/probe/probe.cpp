#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "definitions.hpp"
#include "engine/probes/listings.hpp"
#include "perf_form.hpp"
#include "registry.hpp"
#include "support/perf_name.hpp"
#include "support/printable.hpp"

namespace perfhost {
namespace {

class ProbeCommand {
 public:
  static constexpr auto arguments = "[[[GROUP:]EVENT=]PLACE [ARGUMENT...]]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto examples =
      "perfhost probe -x ./server take_order\n"
      "perfhost probe -d 'probe_server:*'";

  void declare(Options& options) {
    declare_actions(options);
    options.on_value("exec,x", "FILE", "The program or library to probe (default: the kernel)",
                     [this](std::string_view path) { aim_at({.path = std::string(path)}); });
    options.on_value("module,m", "NAME", "The loaded kernel module to probe",
                     [this](std::string_view name) { aim_at({.module = std::string(name)}); });
    options.value("vmlinux,k", paths_.kernel_image, "FILE", "The kernel's ELF file");
    options.value("symfs", paths_.root, "FOLDER", "Look for debug files under this folder");
    options.value("source,s", settings_.search.source_folder, "FOLDER", "Where the sources are");
    options.flag("force,f", settings_.renames, "If the name is taken, add a numbered event");
    options.flag("dry-run,n", manner_.is_dry_run, "Add and remove nothing");
    options.flag("inlines", settings_.search.with_inlined, "Probe inlined copies too (default)");
    options.value("max-probes", settings_.most_places, "N",
                  "The most places that one probe may have (default: 128)");
    options.value("filter", filter_, "FILTER", "The names that -F and -V show, as for -d");
    options.flag("externs", shows_globals_, "With -V, show global variables too");
    options.flag("demangle", demangles_, "With -F, show names as in the source (default)");
    options.flag("demangle-kernel", demangles_kernel_,
                 "With -F, show the kernel's Rust names as in the source (default)");
    options.flag("range", variables_.with_ranges,
                 "With -V, show all variables, and the offsets at which each has a location");
    options.flag("bootconfig", is_for_boot_, "With -D, write lines for the kernel's bootconfig");
    options.value("target-ns", namespace_of_, "PID",
                  "Take -x as this process would, which may be in a container");
    options.flag("verbose,v", is_verbose_, "Show what the kernel is given");
    options.flag("quiet,q", manner_.is_quiet, "Show no warnings or confirmations");
  }

  int run(const Invocation& invocation) {
    // As in perf, all the arguments together are one probe.
    if (!invocation.arguments.empty()) {
      requests_.emplace_back(target_, fmt::to_string(fmt::join(invocation.arguments, " ")));
      if (!actions_.ends_with('D')) choose('a');
    }
    manner_.is_perfs = runs_as_perf(invocation);
    require_one_action();
    settings_.search.warn = [&](const std::string& message) { invocation.host.warn(message); };
    try {
      act(invocation.host);
    } catch (const std::runtime_error& error) {
      if (!manner_.is_perfs || *error.what() == '\0') throw;
      throw perfs_failure(error, doing_, manner_.is_quiet);
    }
    return 0;
  }

 private:
  void declare_actions(Options& options) {
    const auto action = [&](std::string_view names, std::string value_name, std::string help,
                            std::function<void(std::string_view)> take) {
      const char letter = names.back();
      options.custom(
          names, letter == 'l' || letter == 'F' ? PERFHOST_VALUE_OPTIONAL : PERFHOST_VALUE_REQUIRED,
          std::move(value_name), std::move(help),
          [this, letter, take = std::move(take)](const Options::Use& use) {
            choose(letter);
            take(use.value.value_or(""));
          });
    };
    const auto request = [this](std::string_view text) { requests_.emplace_back(target_, text); };
    const auto subject = [this](std::string_view text) { subjects_.emplace_back(text); };
    action("add,a", "PROBE",
           "Add '[[GROUP:]EVENT=]PLACE [[NAME=]VARIABLE[:TYPE]...]'. A place is\n"
           "FUNCTION[@FILE][%return|+OFFSET|:LINE|;PATTERN], FILE:LINE,\n"
           "FILE;PATTERN, 0xADDRESS or %PROVIDER:MARKER",
           request);
    action("definition,D", "PROBE", "Show what the kernel would be given", request);
    action("del,d", "FILTER", "Remove the probes that match [GROUP:]EVENT: globs, with &, | and !",
           subject);
    action("list,l", "FILTER", "Show the probes", subject);
    action("funcs,F", "FILTER", "Show the functions, or with '%*' the markers", subject);
    action("line,L", "LINES",
           "Show the lines of FUNCTION or FILE[:FIRST[-LAST|+COUNT]] that can be probed", subject);
    action("vars,V", "PLACE", "Show the variables that can be read there", subject);
  }

  bool has(char action) const { return actions_.find(action) != std::string::npos; }

  void choose(char action) {
    if (!has(action)) actions_ += action;
  }

  // -a goes with -d, which replaces a probe, and with -D, which only shows it.
  void require_one_action() const {
    if (actions_.empty()) throw UsageError("say what to probe, or use -l, -d, -F, -L or -V");
    if (is_for_boot_ && !has('D')) throw UsageError("--bootconfig needs -D");
    if (variables_.with_ranges && !has('V')) throw UsageError("--range needs -V");
    if (actions_.size() == 1 || (actions_.size() == 2 && has('a') && (has('d') || has('D'))))
      return;
    if (!manner_.is_perfs) throw UsageError("-a and -d, -D, -l, -F, -L and -V cannot be combined");
    fmt::print(stderr, " Error: switch `{}' cannot be used with switch `{}'\n", actions_.back(),
               actions_.front());
    throw UsageError("");
  }

  // A target holds for the probes after it, and the first for those before it too.
  void aim_at(const ProbeTarget& target) {
    if (target == ProbeTarget()) throw UsageError("expected a name");
    if (target_ == ProbeTarget()) {
      for (auto& [earlier, request] : requests_) earlier = target;
    }
    target_ = target;
  }

  probes::Program& open(Programs& programs, ProbeTarget target) const {
    if (namespace_of_ && target.path.empty()) throw UsageError("--target-ns needs -x");
    if (namespace_of_) target.path = path_from_process(*namespace_of_, target.path);
    return programs.open(target);
  }

  void act(const Host& host) {
    // A mistake in a probe must be found before -d removes anything.
    std::vector<probes::Request> requests;
    requests.reserve(requests_.size());
    for (const auto& [target, text] : requests_) requests.push_back(probes::Request::parse(text));
    const bool changes = has('d') || actions_ == "a";
    Programs programs(host, paths_, changes);
    if (changes) return change(programs, requests);
    if (has('D')) {
      settings_.is_taken = [](const std::string&, const std::string&) { return false; };
      const auto probes = plan(programs, requests);
      write_stdout(is_for_boot_ ? boot_definitions(probes) : tracefs_definitions(probes));
    } else if (has('l')) {
      doing_ = "show event list";
      ProbeRegistry(manner_).list(subjects_.back().empty() ? "*" : subjects_.back(), programs);
    } else {
      write_stdout(listing(programs));
    }
  }

  std::vector<probes::PlannedProbe> plan(Programs& programs,
                                         const std::vector<probes::Request>& requests) const {
    probes::Planner planner(settings_);
    for (std::size_t index = 0; index < requests.size(); ++index)
      planner.add(open(programs, requests_[index].first), requests[index]);
    return planner.probes();
  }

  void change(Programs& programs, const std::vector<probes::Request>& requests) {
    if (requests.empty()) doing_ = "delete events";
    ProbeRegistry registry(manner_);
    for (const auto& [target, request] : requests_) {
      registry.require(target.path.empty() ? kernel::ProbeKind::kernel : kernel::ProbeKind::user);
    }
    for (const auto& filter : subjects_) registry.remove(filter);
    if (requests.empty()) return;
    settings_.is_taken = std::bind_front(&ProbeRegistry::has_event, &registry);
    const auto probes = plan(programs, requests);
    for (const auto& each : probes) {
      if (is_verbose_) std::fprintf(stderr, "%s\n", printable(each.probe.definition()).c_str());
    }
    registry.add(probes, options_to_repeat());
  }

  std::string options_to_repeat() const {
    std::string options = settings_.renames ? " -f" : "";
    if (!settings_.search.with_inlined) options += " --no-inlines";
    if (settings_.most_places != probes::Planner::Settings().most_places)
      options += fmt::format(" --max-probes {}", settings_.most_places);
    for (const auto& [name, folder] :
         {std::pair("--source", settings_.search.source_folder), {"--symfs", paths_.root}}) {
      if (!folder.empty())
        options +=
            fmt::format(" {} {}", name, shell_word(std::filesystem::absolute(folder).native()));
    }
    return options;
  }

  std::string listing(Programs& programs) {
    const auto& subject = subjects_.back();
    if (has('L')) {
      doing_ = "show lines";
      const auto lines = probes::LineRange::parse(subject);
      return probes::list_lines(open(programs, target_), lines, settings_.search);
    }
    if (has('F')) {
      doing_ = "show functions";
      const auto text = subject.empty() ? filter_.value_or("!_*") : subject;
      const auto filter = probes::parse_name_filter(text);
      const auto& program = open(programs, target_);
      const bool demangles =
          program.is_kernel() ? demangles_kernel_.value_or(demangles_) : demangles_;
      return text.starts_with('%') ? probes::list_markers(program, filter)
                                   : probes::list_functions(program, filter, demangles);
    }
    doing_ = "show vars";
    variables_.filter = probes::parse_name_filter(filter_.value_or("!__k???tab_* & !__crc_*"));
    variables_.reach = shows_globals_ ? probes::Reach::globals : probes::Reach::locals;
    std::string text;
    for (const auto& each : subjects_) {
      const auto point = probes::Point::parse(each);
      text += probes::list_variables(open(programs, target_), point, settings_.search, variables_);
    }
    return text;
  }

  std::string actions_;                    // The letters of their options, in the order given.
  std::string_view doing_ = "add events";  // As perf's last line of a failure says it.
  ProbeTarget target_;
  std::optional<int> namespace_of_;
  std::vector<std::pair<ProbeTarget, std::string>> requests_;  // Of -a and -D.
  std::vector<std::string> subjects_;                          // Of the other actions.
  std::optional<std::string> filter_;
  symbols::SearchPaths paths_;
  probes::Planner::Settings settings_;
  probes::VariableChoice variables_;
  ProbeRegistry::Manner manner_;
  bool is_for_boot_ = false;
  bool shows_globals_ = false;
  bool demangles_ = true;
  std::optional<bool> demangles_kernel_;
  bool is_verbose_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::ProbeCommand>(
    "probe", "Make events of functions, lines and markers, in programs or the kernel"))
