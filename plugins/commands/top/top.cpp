#include <unistd.h>

#include <algorithm>
#include <perfhost/printer.hpp>

#include "frontend/options/content_options.hpp"
#include "frontend/options/display_options.hpp"
#include "frontend/options/drain_options.hpp"
#include "frontend/options/event_options.hpp"
#include "frontend/options/listing_options.hpp"
#include "frontend/options/reading_options.hpp"
#include "frontend/options/sampling_options.hpp"
#include "frontend/options/stack_options.hpp"
#include "frontend/options/table_options.hpp"
#include "frontend/options/target_options.hpp"
#include "held_output.hpp"
#include "symbol_dump.hpp"
#include "text_display.hpp"

namespace perfhost {
namespace {

class Top {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto takes_options_of = "sort-key/1,stack-filter/1";
  static constexpr auto examples =
      "perfhost top\n"
      "perfhost top -g -p postgres";
  static constexpr bool is_everyday = true;

  void declare(Options& options) {
    declare_sampling(options);
    declare_display(options);
    view_.declare_table(options, "top");
    options.value("fields", view_.layout_request().fields, "KEY[,...]",
                  "The columns: keys, overhead, overhead_children, sample, period");
    declare_filters(options);
    declare_names(options, request_.reading);
    listing_.declare_code(options);
  }

  int run(const Invocation& invocation) {
    const auto& host = invocation.host;
    const bool browses = chooses_browser(host);
    const auto machine = kernel::Machine::from_environment();
    events::EventCatalog catalog(host, machine);
    complete_request(catalog);
    listing_.settle(request_.reading);
    settings_.listing = listing_;
    view_.follow_key_options(host);

    capture::Supervisor supervisor([&](const std::string& message) { host.warn(message); });
    const auto fork = [&] {
      supervisor.prepare(invocation.arguments, kernel::Workload::Output::inherited);
    };
    std::optional<HeldOutput> held_output;
    if (!invocation.arguments.empty() && isatty(STDOUT_FILENO) != 0) {
      held_output.emplace(fork);
    } else {
      fork();
    }
    frontend::Watcher watcher(machine, request_, invocation, supervisor);
    const auto query = make_query();
    watcher.prepare_for(browsing::Scene{watcher.samples(), query}.layout());
    supervisor.start();
    supervisor.stop_after(duration_);
    if (browses) {
      settings_.feed = &watcher;
      terminal::Browser({watcher.samples(), query}, settings_).run();
    } else {
      watch_as_text(watcher, query, settings_);
    }
    if (dumps_symbols_) write_stdout(describe_symbols(watcher.samples()->recording()));
    return supervisor.finish();
  }

 private:
  void declare_sampling(Options& options) {
    auto& sampling = request_.sampling;
    events_.declare(options, "What to sample (default: cycles, or else cpu-clock)");
    frontend::declare_rate(options, sampling);
    stacks_.declare(options, [this](std::string_view words) { view_.style().chains.apply(words); });
    frontend::declare_branches(options, sampling.content);
    frontend::declare_capture(options, sampling);
    options.flag("overwrite", sampling.overwrite,
                 "When a buffer is full, lose its oldest samples and not the newest");
    frontend::declare_target(options, request_.target, "Sample");
    frontend::declare_user(options, request_.target);
    frontend::declare_duration(options, duration_);
    events_.declare_cgroups(options);
    options.custom("no-inherit,i", PERFHOST_VALUE_NONE, "", "Leave out new threads and children",
                   [&](const Options::Use& use) { sampling.inherit = use.negated; });
    options.flag("all-cgroups", notes_cgroups_, "Note each sample's cgroup, for the key cgroup");
    options.flag("namespaces", sampling.content.namespaces,
                 "Note each thread's namespaces, for the key cgroup_id");
  }

  void declare_display(Options& options) {
    options.on_value("delay,d", "SECONDS", "The time between refreshes (default: 2)",
                     [this](std::string_view text) {
                       const auto seconds = parse_number<double>(text);
                       const bool is_in_range = seconds >= 0.1 && seconds <= 600;
                       if (!is_in_range) throw Error("expected from 0.1 to 600 seconds");
                       request_.delay = std::chrono::duration<double>(seconds);
                     });
    options.flag("zero,z", request_.zeroes,
                 "Drop old samples at each refresh, rather than fade them");
    options.value("entries,E", view_.style().most_rows, "N", "Show at most this many rows");
    options.flag("dump-symtab,D", dumps_symbols_,
                 "At the end, list the sampled functions with their addresses");
    options.value("sym-annotate", settings_.awaited_function, "NAME",
                  "Show the instructions of this function");
    display_.declare(options);
  }

  void declare_filters(Options& options) {
    auto& filter = request_.reading.filter;
    options.flag("hide_kernel_symbols,K", focus_.hides_kernel, "Leave out samples in the kernel");
    options.flag("hide_user_symbols,U", focus_.hides_user, "Leave out samples in user space");
    options.value("count-filter,f", view_.style().too_few_samples, "N",
                  "Only rows with more than N samples of their own");
    options.value("comms", filter.comms, "NAME[,...]", "Only threads of these names");
    options.value("dsos", filter.dsos, "NAME[,...]", "Only these programs, libraries or modules");
    options.value("symbols", filter.symbols, "NAME[,...]", "Only these functions");
    frontend::declare_switches(options, request_.reading.switches);
  }

  static void declare_names(Options& options, model::ReadSettings& reading) {
    options.flag("inline", reading.inlines, "Show inlined functions in stacks (default)");
    options.value("max-stack", reading.most_frames, "N", "Keep the innermost N frames of a stack");
    options.value("vmlinux,k", reading.paths.kernel_image, "FILE", "The kernel's ELF file");
    options.value("kallsyms", reading.paths.kernel_symbols, "FILE", "A copy of /proc/kallsyms");
    frontend::declare_naming(options, reading.paths);
    frontend::declare_stitching(options, reading);
  }

  bool chooses_browser(const Host& host) const {
    if (!display_.wants_browser(host, "tui.top")) return false;
    const auto problem = terminal::terminal_problem();
    if (!problem.empty() && display_.insists_on_browser())
      throw Error("cannot open the browser: " + problem);
    return problem.empty();
  }

  // The layout itself cannot be made before sampling is set up.
  bool names_key(std::string_view key) {
    auto list = view_.layout_request().sort + "," + view_.layout_request().fields;
    std::erase_if(list, [](char mark) { return mark == '+' || mark == '{' || mark == '}'; });
    return std::ranges::count(split_list(list), key) != 0;
  }

  void complete_request(events::EventCatalog& catalog) {
    auto& sampling = request_.sampling;
    sampling.events = events_.resolve(catalog);
    if (sampling.events.empty()) sampling.events = frontend::default_events(catalog);
    request_.reading.merges_cores = true;
    events_.apply_to_all(sampling.events);
    for (const auto& event : sampling.events) {
      if (event.sampling.time == false) throw UsageError("top cannot use the term time=0");
    }
    sampling.call_graph = stacks_.resolve(catalog.host(), "top.call-graph");
    request_.reading.adds_branches = view_.wants_branch_history();
    if (request_.reading.adds_branches && sampling.content.branches == 0)
      sampling.content.branches = PERF_SAMPLE_BRANCH_ANY;
    if (notes_cgroups_ || names_key("cgroup")) sampling.content.fields |= PERF_SAMPLE_CGROUP;
    if (names_key("cgroup_id")) sampling.content.namespaces = true;
    if (!events_.names_cgroups()) return;
    if (request_.target.names_tasks())
      throw UsageError("cgroups cannot be combined with -p, -t or -u");
    request_.target.system_wide = true;
  }

  // As in perf, the usual keys lack comm, and tracepoints have the keys that they have in report.
  browsing::Query make_query() {
    browsing::Query query{view_.layout_request(), view_.style(), focus_};
    const bool are_tracepoints = std::ranges::all_of(request_.sampling.events, [](auto& event) {
      return event.attributes.type == PERF_TYPE_TRACEPOINT;
    });
    if (!are_tracepoints && query.layout.usual_keys.empty()) query.layout.usual_keys = "dso,symbol";
    return query;
  }

  frontend::EventOptions events_;
  frontend::StackOptions stacks_;
  frontend::WatchRequest request_;
  frontend::TableOptions view_;
  browsing::Focus focus_;
  terminal::BrowserSettings settings_{.title = "top"};
  frontend::ListingOptions listing_;
  frontend::DisplayOptions display_;
  std::chrono::milliseconds duration_{};
  bool dumps_symbols_ = false;
  bool notes_cgroups_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::Top>(
    "top", "Show live where the time of the system, processes or a command goes"))
