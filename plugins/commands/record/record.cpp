#include <fmt/format.h>
#include <unistd.h>

#include <cinttypes>
#include <filesystem>
#include <perfhost/command.hpp>
#include <set>

#include "commands/mem/mem_record.hpp"
#include "frontend/workflows/record.hpp"
#include "engine/capture/sample/guests.hpp"
#include "engine/capture/sample/recorder.hpp"
#include "frontend/options/sampling_options.hpp"
#include "frontend/options/content_options.hpp"
#include "frontend/options/event_options.hpp"
#include "engine/events/event_parser.hpp"
#include "frontend/options/stack_options.hpp"
#include "support/printable.hpp"

namespace perfhost {
namespace {

using capture::BuildIds;

bool is_file_at(const std::string& path) {
  return path != "-" && std::filesystem::is_regular_file(path);
}

class Record {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";

  void declare(Options& options) {
    events_.declare(options, "What to sample (default: cycles, or else cpu-clock)");
    declare_sampling(options, request_.sampling);
    request_.trace.declare_snapshots(options);
    stacks_.declare(options);
    declare_content(options, request_.sampling.content);
    declare_target(options);
    declare_timing(options);
    declare_files(options, request_.files);
    options.custom("aio", PERFHOST_VALUE_ATTACHED, "N",
                   "Compress and write on another thread, with up to N times\n128 MiB waiting "
                   "(default: 1, at most 4)",
                   [this](const Options::Use& use) {
                     const auto count = parse_number<std::size_t>(use.value.value_or("1"));
                     if (count > 4) throw Error("expected at most 4");
                     request_.write_queue_bytes = use.negated ? 0 : count << 27;
                   });
    declare_build_ids(options);
    options.custom("quality", PERFHOST_VALUE_NONE, "",
                   "Say what is wrong with the profile (default: on a terminal)",
                   [this](const Options::Use& use) { judges_ = !use.negated; });
    options.flag("quiet,q", quiet_, "Show no warnings or summary");
  }

  int run(const Invocation& invocation) {
    const auto machine = kernel::Machine::from_environment();
    const auto warn = [&](const std::string& message) { invocation.host.warn(message); };
    if (request_.target.system_wide && request_.target.names_tasks())
      warn("-p and -t take the place of -a");
    events::EventCatalog catalog(invocation.host, machine);
    complete_request(catalog);
    capture::plan_trace(invocation.host, machine, request_);
    if (is_dry_run_) {
      capture::plan_sampling(machine, request_.sampling,
                             capture::resolve_target(machine, request_.target, getpid()), warn);
      return 0;
    }
    const auto result = capture::record(machine, request_, invocation);
    const auto& [path, totals, status, cache_problems, held, has_unidentified_code, losses] =
        result;
    written_.insert(path);
    const bool is_file = is_file_at(path);
    embed_symbols(invocation.host, result);
    for (const auto& loss : losses) warn(loss);
    // The recording is whole all the same, so this is advice, for people alone.
    if (!cache_problems.empty() && isatty(STDERR_FILENO) != 0) {
      const std::size_t others = cache_problems.size() - 1;
      warn(cache_problems.front() + (others == 0 ? "" : fmt::format(" (and {} more)", others)));
    }
    if (!quiet_) {
      std::fprintf(
          stderr, "[ perfhost record: Captured and wrote %.3f MB %s (%" PRIu64 " samples) ]\n",
          static_cast<double>(totals.bytes) / (1 << 20), printable(path).c_str(), totals.samples);
      if (is_file && judges_.value_or(isatty(STDERR_FILENO) != 0)) {
        const bool is_sound = sum_up_quality(invocation.host, path, *held);
        if (judges_ == true && is_sound && totals.lost_samples == 0 && totals.samples != 0)
          std::fputs("[ perfhost record: No flaw touches 1% of the samples ]\n", stderr);
      }
    }
    return status;
  }

 private:
  // Unasked, it is done only for the names that would otherwise be gone for good.
  void embed_symbols(const Host& host, const capture::RecordResult& result) const {
    using rewrite::Extent;
    const bool is_whole =
        embeds_.value_or(!result.cache_problems.empty() && result.held_files->has_stray());
    if (!is_whole && !result.has_unidentified_code) return;
    for (const auto& path : written_) {
      if (!is_file_at(path)) continue;
      embed_symbols_in(host, path, *result.held_files,
                       is_whole ? Extent::all_files : Extent::files_without_build_ids);
    }
  }

  void complete_request(events::EventCatalog& catalog) {
    auto& sampling = request_.sampling;
    sampling.events = choose_events(catalog);
    sampling.call_graph = stacks_.resolve(catalog.host());
    sampling.starts_paused = request_.delay.count() != 0;
    sampling.may_pause = sampling.starts_paused || !request_.control.empty();
    if (sampling.off_cpu && sampling.call_graph.mode == capture::CallGraph::Mode::none)
      sampling.call_graph = capture::CallGraph::parse("auto");
    request_.keeps_names = embeds_ != false;
    if (events_.names_cgroups()) {
      if (request_.target.names_tasks())
        throw UsageError("cgroups cannot be combined with -p, -t or -u");
      request_.target.system_wide = true;
    }
    request_.files.build_ids = skips_build_ids_ ? BuildIds::ignored
                               : skips_cache_   ? BuildIds::listed
                                                : BuildIds::cached;
    request_.files.check();
    const auto& output = request_.files.path;
    if (!is_file_at(output) && (output == "-" || std::filesystem::exists(output))) {
      if (embeds_ == true) throw UsageError("--embed-symbols needs a regular file");
      if (judges_ == true) throw UsageError("--quality needs a regular file");
    }
    request_.on_switch = [this](const std::string& path) {
      written_.insert(path);
      if (!quiet_) std::fprintf(stderr, "[ perfhost record: Dump %s ]\n", printable(path).c_str());
    };
  }

  void declare_target(Options& options) {
    auto& target = request_.target;
    target.declare(options, "Sample");
    declare_user(options, target);
    events_.declare_cgroups(options);
    options.flag("per-thread", target.per_thread,
                 "A buffer for each thread, not each CPU. Implies -i");
    options.custom("no-inherit,i", PERFHOST_VALUE_NONE, "", "Leave out new threads and children",
                   [this](const Options::Use& use) { request_.sampling.inherit = use.negated; });
  }

  void declare_timing(Options& options) {
    options.on_value("delay,D", "MS", "Wait before sampling; -1 waits for --control",
                     [this](std::string_view text) {
                       request_.delay = std::chrono::milliseconds(parse_number<int>(text));
                       if (request_.delay.count() < -1) throw Error("expected at least -1");
                     });
    options.value("control", request_.control, "CHANNEL",
                  "Take 'enable' and 'disable' from fd:N[,ACKS] or fifo:PATH[,ACKS]");
    options.flag("dry-run", is_dry_run_, "Check the options, and open and run nothing");
  }

  static void declare_files(Options& options, capture::FileSettings& files) {
    options.value("output,o", files.path, "FILE",
                  "Where to write (default: perf.data; - is the pipe format)");
    options.flag("append", files.appends, "Add to a recording of the same events");
    options.custom(
        "compression-level,z", PERFHOST_VALUE_ATTACHED, "LEVEL",
        "Compress with zstd, at a level from 1 (default) to 22", [&](const Options::Use& use) {
          files.compression_level = use.negated ? 0 : parse_number<int>(use.value.value_or("1"));
          if (files.compression_level < 0 || files.compression_level > 22)
            throw Error("expected a level from 1 to 22");
        });
    options.on_value("max-size", "SIZE", "Stop once this much is written, such as 500M",
                     [&](std::string_view text) { files.most_bytes = capture::parse_size(text); });
    options.custom("switch-output", PERFHOST_VALUE_ATTACHED, "WHEN",
                   "Start a new file on 'signal' (SIGUSR2; default), at a size\nsuch as 100M, or "
                   "after a time such as 30s",
                   [&](const Options::Use& use) {
                     files.rotation =
                         capture::Rotation::parse(use.negated ? "" : use.value.value_or("signal"));
                   });
    options.value("switch-max-files", files.most_files, "N", "Keep only the last N of those files");
    options.flag("timestamp-filename", files.stamps_names, "Add the time to the file's name");
  }

  std::vector<events::EventRequest> choose_events(events::EventCatalog& catalog) const {
    auto chosen = events_.resolve(catalog);
    if (chosen.empty()) {
      chosen = request_.sampling.off_cpu ? events::parse_events(catalog, "cpu-clock")
                                         : capture::default_events(catalog);
    }
    events_.apply_to_all(chosen);
    capture::choose_sides(catalog.host(), chosen);
    return chosen;
  }

  void declare_build_ids(Options& options) {
    options.flag("no-buildid-cache,N", skips_cache_, "Keep no sampled files in the build-id cache");
    options.flag("no-buildid,B", skips_build_ids_, "The same, and list no build ids in the header");
    options.custom("embed-symbols", PERFHOST_VALUE_NONE, "",
                   "Store the names that the samples need, for use on any machine",
                   [this](const Options::Use& use) { embeds_ = !use.negated; });
    options.on_setting("record.build-id", [this](std::string_view text) {
      skips_cache_ = text == "no-cache";
      skips_build_ids_ = text == "skip" || text == "mmap";
      request_.sampling.content.maps_build_ids = text != "no-mmap";
      if (!skips_cache_ && !skips_build_ids_ && text != "cache" && text != "no-mmap") {
        throw Error(fmt::format("expected cache, no-cache, skip, mmap or no-mmap, not '{}'", text));
      }
    });
  }

  void declare_sampling(Options& options, capture::SamplingRequest& sampling) {
    declare_rate(options, sampling, &request_.trace.pages);
    options.flag("overwrite", sampling.overwrite,
                 "Keep only the newest samples that fit the buffers");
    options.flag("off-cpu", sampling.off_cpu,
                 "Add the time that threads are blocked, under their stacks");
  }

  events::EventOptions events_;
  capture::RecordRequest request_;
  StackOptions stacks_;
  std::set<std::string> written_;
  std::optional<bool> embeds_;
  std::optional<bool> judges_;
  bool skips_cache_ = false;
  bool skips_build_ids_ = false;
  bool is_dry_run_ = false;
  bool quiet_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::Record>(
                    "record", "Sample a command, running processes or the system into perf.data"),
                perfhost::command<perfhost::mem::MemRecord<perfhost::Record>>(
                    "mem record,mem rec",
                    "Sample loads and stores, with their addresses and costs"))
