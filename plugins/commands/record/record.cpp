#include <fmt/core.h>

#include <algorithm>
#include <cinttypes>
#include <perfhost/command.hpp>

#include "capture/recorder.hpp"

namespace perfhost {
namespace {

using capture::CallGraph;

void add_ids(std::vector<int>& ids, std::string_view list) {
  const auto items = split_list(list);
  if (items.empty()) throw Error("expected an id");
  for (const auto& item : items) {
    ids.push_back(parse_number<int>(item));
    if (ids.back() <= 0) throw Error("expected a positive id, not '" + item + "'");
  }
}

class Record {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";

  void declare(Options& options) {
    declare_sampling(options, request_.sampling);
    declare_target(options, request_.target);
    options.value("output,o", request_.output_path, "FILE",
                  "Where to write (default: perf.data; - is the pipe format)");
    options.flag("quiet,q", quiet_, "Show no warnings or summary");
  }

  int run(const Invocation& invocation) {
    request_.workload = invocation.arguments;
    request_.command_line = invocation.command_line;
    request_.tool_version = fmt::format("perfhost {}", invocation.host.version());
    const auto warn = [&](const std::string& message) { invocation.host.warn(message); };
    if (const auto& target = request_.target;
        target.system_wide && !(target.pids.empty() && target.tids.empty())) {
      warn("-p and -t take the place of -a");
    }
    const auto [totals, status] =
        capture::record(kernel::Machine::from_environment(), request_, warn);
    if (totals.lost_samples != 0) {
      warn(fmt::format("{} samples were lost: use a larger -m or a lower -F", totals.lost_samples));
    }
    if (!quiet_) {
      std::fprintf(stderr,
                   "[ perfhost record: Captured and wrote %.3f MB %s (%" PRIu64 " samples) ]\n",
                   static_cast<double>(totals.bytes) / (1 << 20), request_.output_path.c_str(),
                   totals.samples);
    }
    return status;
  }

 private:
  static void declare_sampling(Options& options, capture::SamplingRequest& sampling) {
    options.on_value(
        "event,e", "EVENT[,...]", "What to sample (default: cycles, or else cpu-clock)",
        [&](std::string_view list) {
          std::ranges::move(events::parse_events(list), std::back_inserter(sampling.events));
        });
    options.on_value(
        "freq,F", "HZ", "Samples a second, or 'max' (default: 4000)", [&](std::string_view text) {
          sampling.frequency =
              text == "max" ? capture::highest_frequency : parse_number<std::uint64_t>(text);
        });
    options.value("count,c", sampling.period, "N", "Take a sample every N events");
    options.custom(",g", PERFHOST_VALUE_NONE, "",
                   "Record call stacks, by frame pointers by default",
                   [&mode = sampling.call_graph.mode](const Options::Use& /*use*/) {
                     if (mode == CallGraph::Mode::none) mode = CallGraph::Mode::frame_pointers;
                   });
    options.custom(
        "call-graph", PERFHOST_VALUE_OPTIONAL, "MODE",
        "Record call stacks: fp[,FRAMES] or dwarf[,BYTES]", [&](const Options::Use& use) {
          sampling.call_graph = CallGraph::parse(use.negated ? "no" : use.value.value_or("fp"));
        });
    options.on_value(
        "mmap-pages,m", "PAGES", "Each CPU's buffer, in pages or as a size such as 8M",
        [&](std::string_view text) { sampling.buffer_pages = capture::parse_buffer_pages(text); });
  }

  static void declare_target(Options& options, capture::TargetRequest& target) {
    options.on_value("pid,p", "PID[,...]", "Sample these running processes",
                     [&](std::string_view list) { add_ids(target.pids, list); });
    options.on_value("tid,t", "TID[,...]", "Sample these running threads",
                     [&](std::string_view list) { add_ids(target.tids, list); });
    options.flag("all-cpus,a", target.system_wide,
                 "Sample the whole system (default without a command)");
    options.on_value("cpu,C", "LIST", "Sample all that runs on these CPUs, such as 0-3,8",
                     [&](std::string_view list) { target.cpus = kernel::parse_cpu_list(list); });
  }

  capture::RecordRequest request_;
  bool quiet_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::Record>(
    "record", "Sample a command, running processes or the system into perf.data"))
