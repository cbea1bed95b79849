#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "engine/probes/listings.hpp"
#include "registry.hpp"
#include "support/printable.hpp"

namespace perfhost {
namespace {

class ProbeCommand {
 public:
  static constexpr auto arguments = "[[[GROUP:]EVENT=]PLACE [ARGUMENT...]]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;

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
    options.flag("dry-run,n", is_dry_run_, "Add and remove nothing");
    options.flag("inlines", settings_.search.with_inlined, "Probe inlined copies too (default)");
    options.value("max-probes", settings_.most_places, "N",
                  "The most places that one probe may have (default: 128)");
    options.value("filter", filter_, "FILTER", "The names that -F and -V show, as for -d");
    options.flag("externs", shows_globals_, "With -V, show global variables too");
    options.flag("demangle", demangles_, "With -F, show names as in the source (default)");
    options.flag("verbose,v", is_verbose_, "Show what the kernel is given");
    options.flag("quiet,q", is_quiet_, "Show no warnings or confirmations");
  }

  int run(const Invocation& invocation) {
    // As in perf, all the arguments together are one probe.
    if (!invocation.arguments.empty()) {
      request(fmt::to_string(fmt::join(invocation.arguments, " ")));
    }
    const bool changes = !removals_.empty() || (!requests_.empty() && !only_defines_);
    const auto actions =
        std::ranges::count(std::array{changes, only_defines_, listed_.has_value(),
                                      functions_.has_value(), lines_.has_value(), !points_.empty()},
                           true);
    if (actions == 0) throw UsageError("say what to probe, or use -l, -d, -F, -L or -V");
    if (actions > 1) throw UsageError("-a and -d, -D, -l, -F, -L and -V cannot be combined");
    settings_.search.warn = [&](const std::string& message) { invocation.host.warn(message); };
    Programs programs(invocation.host, paths_, changes);
    if (changes) {
      change(programs);
    } else if (listed_) {
      ProbeRegistry(false, is_quiet_).list(listed_->empty() ? "*" : *listed_, programs);
    } else {
      write_stdout(only_defines_ ? definitions(programs) : listing(programs.open(target_)));
    }
    return 0;
  }

 private:
  void declare_actions(Options& options) {
    const auto optional = [&](std::string_view names, std::optional<std::string>& target,
                              std::string help) {
      options.custom(names, PERFHOST_VALUE_OPTIONAL, "FILTER", std::move(help),
                     [&target](const Options::Use& use) { target = use.value.value_or(""); });
    };
    options.on_value("add,a", "PROBE",
                     "Add '[[GROUP:]EVENT=]PLACE [[NAME=]VARIABLE[:TYPE]...]'. A place is\n"
                     "FUNCTION[@FILE][%return|+OFFSET|:LINE|;PATTERN], FILE:LINE,\n"
                     "FILE;PATTERN, 0xADDRESS or %PROVIDER:MARKER",
                     [this](std::string_view text) { request(text); });
    options.on_value("definition,D", "PROBE", "Show what the kernel would be given",
                     [this](std::string_view text) {
                       only_defines_ = true;
                       request(text);
                     });
    options.value("del,d", removals_, "FILTER",
                  "Remove the probes that match [GROUP:]EVENT: globs, with &, | and !");
    optional("list,l", listed_, "Show the probes");
    optional("funcs,F", functions_, "Show the functions, or with '%*' the markers");
    options.on_value("line,L", "LINES",
                     "Show the lines of FUNCTION or FILE[:FIRST[-LAST|+COUNT]] that can be probed",
                     [this](std::string_view text) { lines_ = probes::LineRange::parse(text); });
    options.on_value(
        "vars,V", "PLACE", "Show the variables that can be read there",
        [this](std::string_view text) { points_.push_back(probes::Point::parse(text)); });
  }

  void request(std::string_view text) {
    requests_.emplace_back(target_, probes::Request::parse(text));
  }

  // A target holds for the probes after it, and the first for those before it too.
  void aim_at(const ProbeTarget& target) {
    if (target == ProbeTarget()) throw UsageError("expected a name");
    if (target_ == ProbeTarget()) {
      for (auto& [earlier, request] : requests_) earlier = target;
    }
    target_ = target;
  }

  std::vector<probes::PlannedProbe> plan(Programs& programs) const {
    probes::Planner planner(settings_);
    for (const auto& [target, request] : requests_) planner.add(programs.open(target), request);
    return planner.probes();
  }

  std::string definitions(Programs& programs) {
    settings_.is_taken = [](const std::string&, const std::string&) { return false; };
    std::string text;
    for (const auto& each : plan(programs)) text.append(each.probe.definition()) += '\n';
    return text;
  }

  void change(Programs& programs) {
    ProbeRegistry registry(is_dry_run_, is_quiet_);
    for (const auto& [target, request] : requests_) {
      registry.require(target.path.empty() ? kernel::ProbeKind::kernel : kernel::ProbeKind::user);
    }
    for (const auto& filter : removals_) registry.remove(filter);
    if (requests_.empty()) return;
    settings_.is_taken = std::bind_front(&ProbeRegistry::has_event, &registry);
    const auto probes = plan(programs);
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

  std::string listing(probes::Program& program) const {
    if (lines_) return probes::list_lines(program, *lines_, settings_.search);
    if (functions_) {
      const auto text = functions_->empty() ? filter_.value_or("!_*") : *functions_;
      const auto filter = probes::parse_name_filter(text);
      return text.starts_with('%') ? probes::list_markers(program, filter)
                                   : probes::list_functions(program, filter, demangles_);
    }
    const auto filter = probes::parse_name_filter(filter_.value_or("!__k???tab_* & !__crc_*"));
    const auto reach = shows_globals_ ? probes::Reach::globals : probes::Reach::locals;
    std::string text;
    for (const auto& point : points_) {
      text += probes::list_variables(program, point, settings_.search, reach, filter);
    }
    return text;
  }

  ProbeTarget target_;
  std::vector<std::pair<ProbeTarget, probes::Request>> requests_;
  std::vector<std::string> removals_;
  std::optional<std::string> listed_;
  std::optional<std::string> functions_;
  std::optional<probes::LineRange> lines_;
  std::vector<probes::Point> points_;
  std::optional<std::string> filter_;
  symbols::SearchPaths paths_;
  probes::Planner::Settings settings_;
  bool only_defines_ = false;
  bool is_dry_run_ = false;
  bool shows_globals_ = false;
  bool demangles_ = true;
  bool is_verbose_ = false;
  bool is_quiet_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::ProbeCommand>(
    "probe", "Make events of functions, lines and markers, in programs or the kernel"))
