#include <algorithm>
#include <perfhost/command.hpp>

#include "counting_command.hpp"
#include "engine/capture/count/cpu_caches.hpp"
#include "engine/capture/count/stat_reader.hpp"
#include "os/output_file.hpp"
#include "stored_cgroups.hpp"
#include "support/perf_name.hpp"

namespace perfhost::counting {
namespace {

using counts::Aggregation;

struct Record : CountingCommand {
  static constexpr auto examples = "perfhost stat record -e task-clock -- make";
  static constexpr bool is_everyday = false;

  Record() : CountingCommand(true) {}
};

class Report {
 public:
  static constexpr auto examples = "perfhost stat report -i perf.data";

  void declare(Options& options) {
    options.value("input,i", path_, "FILE", "The recording (default: perf.data; - is a pipe)");
    options.flag("force,f", force_, "Read a file that another user owns");
    output_.declare(options);
    output_.declare_path(options);
  }

  int run(const Invocation& invocation) {
    auto input = perfdata::Input::open(path_, force_);
    if (struct stat target{};
        stat(output_.path.c_str(), &target) == 0 && kernel::is_open_as(target, input.file.get())) {
      throw UsageError("-o names the recording itself");
    }
    // perf does not know the command of a stream, and scripts match its heading.
    const bool is_called_pipe = !input.seekable && runs_as_perf(invocation);
    auto recording = counts::read_stat_recording(std::move(input));
    if (is_called_pipe) recording.command_line = "pipe";
    output_.style.shows_cgroups = take_cgroups_from_names(recording.setup);
    const auto& setup = recording.setup;
    output_.summary.aggregation = output_.aggregation.value_or(recording.aggregation);
    check_aggregation(setup);
    Presenter presenter(invocation.host, kernel::Machine::from_environment(), output_);
    for (const auto& round : recording.rounds) {
      if (recording.has_intervals) presenter.show_interval(setup, round);
    }
    if (!recording.has_intervals || output_.sums_intervals) {
      presenter.add_run(setup, recording.rounds.back());
      presenter.show_total({.subject = "'" + recording.command_line + "'"}, false);
    }
    presenter.finish();
    for (const auto& warning : recording.warnings) invocation.host.warn(warning);
    return 0;
  }

 private:
  void check_aggregation(const counts::Setup& setup) const {
    const auto aggregation = output_.summary.aggregation;
    if (aggregation == Aggregation::whole) return;
    const auto wanted =
        aggregation == Aggregation::thread ? &kernel::Site::tid : &kernel::Site::cpu;
    if (std::ranges::none_of(setup.events, [&](const auto& event) {
          return !event.sites.empty() && event.sites.front().*wanted >= 0;
        })) {
      throw Error(aggregation == Aggregation::thread
                      ? "the recording has no counts for each thread"
                      : "the recording has no counts for each CPU: record with -a");
    }
    if (aggregation > Aggregation::cpu && aggregation != Aggregation::thread &&
        setup.topology.empty()) {
      throw Error("the recording does not say which core each CPU is");
    }
    if (aggregation == Aggregation::cluster)
      throw Error("no recording says which cluster each CPU is in");
    if (aggregation == Aggregation::cache)
      counts::check_cache_level(setup.topology, output_.summary.cache_level);
  }

  std::string path_;
  bool force_ = false;
  OutputOptions output_;
};

}  // namespace
}  // namespace perfhost::counting

PERFHOST_PLUGIN(
    perfhost::command<perfhost::counting::CountingCommand>(
        "stat", "Count the events of a command, running processes or the system"),
    perfhost::command<perfhost::counting::Record>("stat record",
                                                  "Count, and write the counts into perf.data"),
    perfhost::command<perfhost::counting::Report>("stat report",
                                                  "Show the counts that 'stat record' wrote"))
