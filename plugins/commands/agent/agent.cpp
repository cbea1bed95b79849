#include <fmt/ranges.h>
#include <malloc.h>

#include <bit>
#include <perfhost/command.hpp>

#include "collector.hpp"
#include "engine/capture/output/provenance.hpp"
#include "engine/events/event_parser.hpp"
#include "engine/query/windows/labels.hpp"
#include "frontend/options/target_options.hpp"
#include "log.hpp"
#include "sender.hpp"
#include "window_maker.hpp"

namespace perfhost::agent {
namespace {

// It is prime, so that samples do not keep step with timers.
constexpr std::uint64_t usual_frequency = 19;

std::uint64_t parse_window(std::string_view text) {
  const std::uint64_t length = parse_duration(text, nanoseconds_a_second);
  if (length % nanoseconds_a_second != 0 || length > 3600 * nanoseconds_a_second)
    throw UsageError("expected whole seconds, from 1s to 1h");
  return length;
}

// The buffers count as the agent's memory. The largest stack that is copied fills a quarter of one.
std::size_t usual_buffer_pages(const kernel::Machine& machine) {
  constexpr std::size_t for_all = 32 << 20;
  return std::clamp<std::size_t>(std::bit_floor(for_all / machine.online_cpus().size()), 512 << 10,
                                 4 << 20) /
         kernel::page_size();
}

// There is little to do, and each further thread would keep caches and a heap of its own.
void keep_small() {
  setenv("PERFHOST_THREADS", "1", 0);
  mallopt(M_MMAP_THRESHOLD, 256 << 10);
}

std::string describe(const Spool::Tally& tally) {
  return fmt::format("{} ({})", counted(tally.windows, "window"), counted(tally.samples, "sample"));
}

// Fails unless the store has all.
int conclude(const Host& host, const Spool& spool) {
  const auto [stored, dropped, waiting] = spool.totals();
  tell("Stored " + describe(stored));
  if (dropped.windows != 0) host.warn("dropped in all: " + describe(dropped));
  if (waiting.windows != 0)
    host.warn(fmt::format("left in {} for the next start: {}", spool.path(), describe(waiting)));
  return dropped.windows == 0 && waiting.windows == 0 ? 0 : 1;
}

class Agent {
 public:
  static constexpr auto examples =
      "perfhost agent --store profiles.db\n"
      "perfhost agent --store clickhouse://db:8123/profiles --label region=eu";

  void declare(Options& options) {
    declare_storing(options);
    declare_sampling(options);
    options.flag("inline", inlines_,
                 "Add inlined functions to stacks. Their debug information\ncan take much memory");
    options.on_value(
        "memory", "SIZE",
        "Forget all symbols when a window ends with more memory\nin use (default: 120M)",
        [this](std::string_view text) { most_memory_ = parse_size(text); });
  }

  int run(const Invocation& invocation) {
    const auto& host = invocation.host;
    if (location_.empty()) throw UsageError("no store to write to: give --store profiles.db");
    if (location_.find('?') != std::string::npos)
      throw UsageError(
          "--store takes a whole store: leave out the '?', and give --label NAME=VALUE");
    keep_small();
    const auto machine = kernel::Machine::from_environment();
    complete_request(host, machine);
    const capture::Warn warn = [&](const std::string& message) { host.warn(message); };
    capture::Supervisor supervisor(warn);
    auto target = capture::resolve_target(machine, target_, std::nullopt);
    capture::Sampler sampler(machine, sampling_, target, warn);
    Spool spool(host, spool_.empty() ? usual_spool_for(location_) : spool_, spool_bytes_);
    Sender sender(host, location_, std::chrono::nanoseconds(window_), spool);
    ProcessCgroups cgroups(machine, sampling_.off_cpu || sampling_.content.fields == 0);
    const frontend::Stream stream{
        sampler.events(),
        capture::describe_recording(machine, invocation, sampler.requests()),
        {.inlines = inlines_, .advice = model::Advice::none, .downloads = false},
        sampler.link()};
    WindowMaker maker(
        {host, machine, stream, sampling_.off_cpu ? &target : nullptr, labels_, cgroups},
        most_memory_, spool);

    const WindowClock clock(window_);
    spool.begin(clock.start());
    supervisor.stop_after(duration_);
    Collector({machine, sampler, cgroups, maker.parcels(), maker.wants_generation(), clock, warn})
        .run(supervisor, [&] { tell_of_start(sampler.events().front(), spool); });
    maker.finish();
    sender.finish();
    spool.close();
    return conclude(host, spool);
  }

 private:
  void declare_storing(Options& options) {
    options.value(
        "store", location_, "STORE",
        "Where windows go: a file such as profiles.db, or\nclickhouse://HOST:8123/DATABASE");
    options.on_value("label", "NAME=VALUE", "A label for every sample, such as region=eu",
                     [this](std::string_view text) { windows::add_label(labels_, text); });
    options.on_value("window", "TIME", "How long samples are summed for (default: 1m)",
                     [this](std::string_view text) { window_ = parse_window(text); });
    options.value("spool", spool_, "DIR",
                  "Where windows wait for the store\n(default: in ~/.local/state/perfhost)");
    options.on_value("spool-size", "SIZE", "Drop old windows once so much waits (default: 256M)",
                     [this](std::string_view text) { spool_bytes_ = parse_size(text); });
  }

  void declare_sampling(Options& options) {
    options.value("cgroup,G", cgroup_, "NAME", "Sample this cgroup, and not the whole machine");
    options.on_value("pid,p", "PID|NAME[,...]",
                     "Sample these processes and their children, until they end",
                     [this](std::string_view list) { frontend::add_processes(target_, list); });
    frontend::declare_duration(options, duration_);
    options.value("event,e", events_, "EVENT[,...]", "What to sample (default: cpu-clock)");
    options.value("freq,F", sampling_.frequency, "HZ",
                  fmt::format("Samples a second of each busy CPU (default: {})", usual_frequency));
    options.value("count,c", sampling_.period, "N", "Take a sample every N events");
    options.on_value("mmap-pages,m", "PAGES", "Each CPU's buffer, in pages or as a size such as 8M",
                     [this](std::string_view text) {
                       sampling_.buffer_pages = capture::parse_buffer_pages(text);
                     });
    options.flag("off-cpu", sampling_.off_cpu,
                 "Add the time that threads are blocked or wait for a CPU");
  }

  void complete_request(const Host& host, const kernel::Machine& machine) {
    if (!cgroup_.empty() && target_.names_tasks())
      throw UsageError("-G cannot be combined with -p");
    target_.system_wide = !target_.names_tasks();
    target_.with_descendants = target_.names_tasks();
    events::EventCatalog catalog(host, machine);
    // Unlike cycles, the clock is on every machine, and its periods add up across them.
    sampling_.events = events::parse_events(catalog, events_);
    for (auto& event : sampling_.events) {
      if (event.sampling.overwrite == true || event.sampling.time == false)
        throw UsageError("the agent cannot use the terms overwrite and time=0");
      event.cgroup = cgroup_;
      if (event.attributes.type == PERF_TYPE_SOFTWARE) event.attributes.exclude_idle = 1;
    }
    if (!sampling_.frequency && !sampling_.period) sampling_.frequency = usual_frequency;
    // One who may lock little memory gets what there is.
    if (!sampling_.buffer_pages && !capture::lockable_bytes_a_cpu(machine))
      sampling_.buffer_pages = usual_buffer_pages(machine);
    sampling_.call_graph = capture::CallGraph::parse("auto");
    sampling_.host = host;
    sampling_.content.fields = samples_can_name_cgroups() ? PERF_SAMPLE_CGROUP : 0;
    sampling_.wakes_for_mappings = sampling_.is_read_in_order = true;
  }

  void tell_of_start(const events::Event& event, const Spool& spool) const {
    const auto target = !cgroup_.empty() ? "the cgroup " + cgroup_
                        : target_.names_tasks()
                            ? fmt::format("pid {}", fmt::join(target_.pids, ","))
                            : "the whole machine";
    tell(fmt::format("Sampling {} in {}, in windows of {} s, through the spool {}", event.name,
                     target, window_ / nanoseconds_a_second, spool.path()));
  }

  std::string location_;
  Labels labels_;
  std::uint64_t window_ = 60 * nanoseconds_a_second;
  std::string spool_;
  std::uint64_t spool_bytes_ = 256 << 20;
  std::string cgroup_;
  capture::TargetRequest target_;
  std::chrono::milliseconds duration_{};
  std::string events_ = "cpu-clock";
  capture::SamplingRequest sampling_;
  bool inlines_ = false;
  std::uint64_t most_memory_ = 120 << 20;
};

}  // namespace
}  // namespace perfhost::agent

PERFHOST_PLUGIN(perfhost::command<perfhost::agent::Agent>(
    "agent", "Profile this machine all the time, into SQLite or ClickHouse"))
