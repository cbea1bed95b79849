#include <fmt/core.h>
#include <unistd.h>

#include <cinttypes>
#include <perfhost/command.hpp>

#include "capture/recorder.hpp"
#include "events/event_options.hpp"
#include "events/event_parser.hpp"
#include "stack_options.hpp"

namespace perfhost {
namespace {

using capture::BuildIds;

class Record {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";

  void declare(Options& options) {
    events_.declare(options, "What to sample (default: cycles, or else cpu-clock)");
    declare_sampling(options, request_.sampling);
    stacks_.declare(options);
    request_.target.declare(options, "Sample");
    options.value("output,o", request_.output_path, "FILE",
                  "Where to write (default: perf.data; - is the pipe format)");
    declare_build_ids(options);
    options.flag("quiet,q", quiet_, "Show no warnings or summary");
  }

  int run(const Invocation& invocation) {
    const auto machine = kernel::Machine::from_environment();
    const auto warn = [&](const std::string& message) { invocation.host.warn(message); };
    if (request_.target.system_wide && request_.target.names_tasks())
      warn("-p and -t take the place of -a");
    events::EventCatalog catalog(invocation.host, machine);
    request_.sampling.events = choose_events(catalog);
    request_.sampling.call_graph = stacks_.resolve(invocation.host);
    request_.build_ids = skips_build_ids_ ? BuildIds::ignored
                         : skips_cache_   ? BuildIds::listed
                                          : BuildIds::cached;
    const auto [totals, status, cache_problems] = capture::record(machine, request_, invocation);
    if (totals.lost_samples != 0) {
      warn(fmt::format("{} samples were lost: use a larger -m or a lower -F", totals.lost_samples));
    }
    // The recording is whole all the same, so this is advice, for people alone.
    if (!cache_problems.empty() && isatty(STDERR_FILENO) != 0) {
      const std::size_t others = cache_problems.size() - 1;
      warn(cache_problems.front() + (others == 0 ? "" : fmt::format(" (and {} more)", others)));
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
  std::vector<events::EventRequest> choose_events(events::EventCatalog& catalog) const {
    auto chosen = events_.resolve(catalog);
    if (chosen.empty()) {
      chosen = events::parse_events(catalog, "cycles");
      for (auto& event : chosen) event.highest_precision = true;
    }
    events_.apply_to_all(chosen);
    return chosen;
  }

  void declare_build_ids(Options& options) {
    options.flag("no-buildid-cache,N", skips_cache_, "Keep no sampled files in the build-id cache");
    options.flag("no-buildid,B", skips_build_ids_, "The same, and list no build ids in the header");
    options.on_setting("record.build-id", [this](std::string_view text) {
      skips_cache_ = text == "no-cache";
      skips_build_ids_ = text == "skip" || text == "mmap";
      if (!skips_cache_ && !skips_build_ids_ && text != "cache") {
        throw Error(fmt::format("expected cache, no-cache, skip or mmap, not '{}'", text));
      }
    });
  }

  static void declare_sampling(Options& options, capture::SamplingRequest& sampling) {
    options.on_value(
        "freq,F", "HZ", "Samples a second, or 'max' (default: 4000)", [&](std::string_view text) {
          sampling.frequency =
              text == "max" ? capture::highest_frequency : parse_number<std::uint64_t>(text);
        });
    options.value("count,c", sampling.period, "N", "Take a sample every N events");
    options.on_value(
        "mmap-pages,m", "PAGES", "Each CPU's buffer, in pages or as a size such as 8M",
        [&](std::string_view text) { sampling.buffer_pages = capture::parse_buffer_pages(text); });
  }

  events::EventOptions events_;
  capture::RecordRequest request_;
  StackOptions stacks_;
  bool skips_cache_ = false;
  bool skips_build_ids_ = false;
  bool quiet_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::Record>(
    "record", "Sample a command, running processes or the system into perf.data"))
