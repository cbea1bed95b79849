#include "counting_command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstring>
#include <perfhost/printer.hpp>

#include "engine/capture/count/cpu_caches.hpp"
#include "engine/capture/count/stat_writer.hpp"
#include "engine/capture/output/output_file.hpp"
#include "engine/capture/output/provenance.hpp"
#include "engine/events/attribute_text.hpp"
#include "frontend/options/target_options.hpp"
#include "stored_cgroups.hpp"
#include "support/printable.hpp"

namespace perfhost::counting {
namespace {

using counts::Aggregation;
using namespace std::chrono_literals;

void print_attributes(const events::EventRequest& event) {
  write_to(stderr, events::attribute_listing(event.attributes));
}

void print_readings(const capture::CountedRun& run) {
  for (std::size_t index = 0; index < run.setup.events.size(); ++index) {
    const auto& [request, sites, why_unsupported] = run.setup.events[index];
    if (!why_unsupported.empty()) {
      write_to(stderr, fmt::format("{}: {}\n", printable(request.name), why_unsupported));
      continue;
    }
    for (std::size_t site = 0; site < sites.size(); ++site) {
      const auto [value, enabled, running] = run.total.readings[index][site];
      write_to(stderr, fmt::format("{}: {}: {} {} {}\n", printable(request.name), sites[site].cpu,
                                   value, enabled, running));
    }
  }
}

// Through the supervisor, so that it does not inherit our blocked signals.
void run_shell(capture::Supervisor& supervisor, const std::string& command,
               std::string_view option) {
  if (command.empty()) return;
  const int status = supervisor.run_to_end({"/bin/sh", "-c", command});
  if (status != 0)
    throw Error(fmt::format("the command of {} failed with status {}", option, status), status);
}

}  // namespace

void CountingCommand::declare(Options& options) {
  choice_.declare(options);
  frontend::declare_target(options, request_.target, "Count");
  options.custom("no-inherit,i", PERFHOST_VALUE_NONE, "", "Leave out new threads and children",
                 [this](const Options::Use& use) { request_.counters.inherit = use.negated; });
  declare_timing(options);
  output_.declare(options);
  if (records_) {
    options.value("output,o", recording_path_, "FILE", "Where to write (default: perf.data)");
  } else {
    output_.declare_path(options);
    options.value("repeat,r", repeats_, "N",
                  "Run the command N times and show the mean; 0 is for ever");
    options.flag("table", output_.style.lists_runs, "With -r, list the time of each run");
  }
  options.custom(
      "verbose,v", PERFHOST_VALUE_NONE, "", "Show each reading; twice for each event's attributes",
      [this](const Options::Use& use) { verbosity_ = use.negated ? 0 : verbosity_ + 1; });
}

void CountingCommand::declare_timing(Options& options) {
  const auto time = [&](std::string_view names, std::chrono::milliseconds& target, int least,
                        std::string help) {
    options.on_value(names, "MS", std::move(help), [&target, least](std::string_view text) {
      target = std::chrono::milliseconds(parse_number<int>(text));
      if (target.count() < least) throw Error(fmt::format("expected at least {}", least));
    });
  };
  time("interval-print,I", request_.interval, 1, "Show the counts of each interval");
  options.value("interval-count", request_.most_intervals, "N", "Stop after N intervals");
  time("delay,D", request_.delay, -1, "Wait before counting; -1 waits for --control");
  time("timeout", request_.timeout, 1, "Stop after this long");
  frontend::declare_duration(options, request_.timeout);
  options.value("control", control_, "CHANNEL",
                "Take 'enable' and 'disable' from fd:N[,ACKS] or fifo:PATH[,ACKS]");
  options.value("pre", before_, "COMMAND", "Run this in a shell before each run");
  options.value("post", after_, "COMMAND", "Run this in a shell after each run");
  options.flag("sync,S", syncs_, "Flush the file systems before each run");
}

bool CountingCommand::counts_system() const {
  const auto& target = request_.target;
  return !target.names_tasks() &&
         (target.system_wide || !target.cpus.empty() || request_.workload.empty());
}

void CountingCommand::settle_request(const Invocation& invocation) {
  auto& target = request_.target;
  request_.workload = invocation.arguments;
  if (target.system_wide && target.names_tasks())
    invocation.host.warn("-p and -t take the place of -a");
  const auto aggregation = output_.summary.aggregation =
      output_.aggregation.value_or(Aggregation::whole);
  request_.each_thread = aggregation == Aggregation::thread;
  if (aggregation > Aggregation::cpu && !request_.each_thread) {
    auto& topology = request_.topology.emplace(counts::read_topology(machine_));
    if (aggregation == Aggregation::cache) {
      counts::add_caches(counts::read_caches(machine_), topology);
      counts::check_cache_level(topology, output_.summary.cache_level);
    }
  }
  if (choice_.names_cgroups()) {
    if (target.names_tasks() || request_.each_thread)
      throw UsageError("cgroups cannot be combined with -p, -t or --per-thread");
    target.system_wide = output_.style.shows_cgroups = true;
  }
  if (request_.each_thread && !counts_system() && !target.names_tasks())
    throw UsageError("--per-thread needs -p, -t or -a");
  if (aggregation != Aggregation::whole && !request_.each_thread && !counts_system() &&
      target.cpus.empty()) {
    throw UsageError("-A, --per-core and the like need -a or -C");
  }
  output_.summary.hides_idle = request_.each_thread && counts_system();
  if (request_.most_intervals != 0 && request_.interval == 0ms)
    throw UsageError("--interval-count needs -I");
  if (output_.style.lists_runs && repeats_ < 2) throw UsageError("--table needs -r with 2 or more");
  if (repeats_ != 1 && request_.workload.empty() && request_.timeout == 0ms)
    throw UsageError("-r needs a command, or --timeout");
  if (output_.quiet) verbosity_ = 0;
  if (verbosity_ > 1) request_.counters.on_attempt = print_attributes;
}

std::string CountingCommand::subject() const {
  const auto& target = request_.target;
  if (!target.pids.empty()) return fmt::format("process id '{}'", fmt::join(target.pids, ","));
  if (!target.tids.empty()) return fmt::format("thread id '{}'", fmt::join(target.tids, ","));
  if (!target.cpus.empty()) return fmt::format("'CPU(s) {}'", fmt::join(target.cpus, ","));
  return counts_system() ? "'system wide'" : fmt::format("'{}'", fmt::join(request_.workload, " "));
}

perfdata::Features CountingCommand::describe_recording(const Invocation& invocation) const {
  auto features = capture::describe_recording(machine_, invocation, request_.events);
  if (counts_system())
    features[perfdata::Feature::caches] = counts::encode_caches(counts::read_caches(machine_));
  return features;
}

int CountingCommand::run(const Invocation& invocation) {
  settle_request(invocation);
  events::EventCatalog catalog(invocation.host, machine_);
  if (verbosity_ > 0) write_to(stderr, "Using CPUID " + catalog.cpu().text() + '\n');
  auto plan =
      choice_.plan(catalog, counts_system(),
                   counts_system() && request_.target.cpus.empty() && !request_.each_thread);
  request_.events = std::move(plan.events);
  if (records_ && request_.events.empty()) throw UsageError("stat record needs an event");

  // It takes the place of an earlier recording only once it has counts.
  std::optional<capture::OutputFile> file;
  std::optional<counts::StatWriter> writer;
  if (records_) {
    auto& output = file.emplace(recording_path_);
    if (output.takes_standard_output())
      request_.workload_output = kernel::Workload::Output::to_stderr;
    request_.on_start = [&](const counts::Setup& setup) {
      using Layout = perfdata::Writer::Layout;
      writer.emplace(output.take_descriptor(), output.is_stream() ? Layout::pipe : Layout::file,
                     with_cgroups_in_names(setup), describe_recording(invocation),
                     output_.summary.aggregation, request_.interval);
    };
  }
  Presenter presenter(invocation.host, machine_, output_, std::move(plan.metrics));
  request_.on_interval = [&](const counts::Setup& setup, const counts::Round& round) {
    if (writer) {
      writer->write(round, false);
      file->publish();
    }
    presenter.show_interval(setup, round);
  };
  return run_all(invocation, presenter, [&](const counts::Round& total) {
    if (!writer) return;
    if (request_.interval == 0ms) writer->write(total, true);
    writer->finish();
    file->publish();
  });
}

int CountingCommand::run_all(const Invocation& invocation, Presenter& presenter,
                             const std::function<void(const counts::Round&)>& on_total) {
  const capture::Warn warn = [&](const std::string& message) { invocation.host.warn(message); };
  auto control = control_.empty() ? capture::ControlChannel() : capture::ControlChannel(control_);
  capture::Supervisor supervisor(warn);
  int status = 0;
  for (std::uint64_t number = 1;; ++number) {
    run_shell(supervisor, before_, "--pre");
    if (syncs_) sync();
    const auto run = capture::count(machine_, request_, supervisor, control, warn);
    on_total(run.total);
    if (verbosity_ > 0) print_readings(run);
    if (run.fatal_signal != 0)
      warn(fmt::format("{}: {}", request_.workload.front(), strsignal(run.fatal_signal)));
    if (run.exit_status != 0) status = run.exit_status;
    const bool is_last = number == repeats_ || supervisor.was_interrupted();
    // A run that was cut short would spoil the mean.
    if (!supervisor.was_interrupted() || number == 1 || repeats_ == 0)
      presenter.add_run(run.setup, run.total);
    if ((is_last || repeats_ == 0) && (request_.interval == 0ms || output_.sums_intervals)) {
      presenter.show_total({.subject = subject(), .times = run.times}, !choice_.is_default());
    }
    if (is_last) presenter.finish();
    run_shell(supervisor, after_, "--post");
    if (is_last) return status;
  }
}

}  // namespace perfhost::counting
