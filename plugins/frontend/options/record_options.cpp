#include "frontend/options/record_options.hpp"

#include <fmt/format.h>

#include "frontend/options/content_options.hpp"
#include "frontend/options/drain_options.hpp"
#include "frontend/options/guest_options.hpp"
#include "frontend/options/sampling_options.hpp"
#include "frontend/options/target_options.hpp"
#include "support/habits.hpp"
#include "support/units.hpp"

namespace perfhost::frontend {

namespace {

void declare_whom(Options& options, RecordRequest& request) {
  auto& target = request.recording.target;
  declare_target(options, target, "Sample");
  declare_descendants(options, target);
  declare_user(options, target);
  request.events.declare_cgroups(options);
  options.flag("per-thread", target.per_thread,
               "A buffer for each thread, not each CPU. Implies -i");
  options.custom(
      "no-inherit,i", PERFHOST_VALUE_NONE, "", "Leave out new threads and children",
      [&request](const Options::Use& use) { request.recording.sampling.inherit = use.negated; });
}

void declare_timing(Options& options, RecordRequest& request) {
  options.on_value("delay,D", "MS", "Wait before sampling; -1 waits for --control",
                   [&request](std::string_view text) {
                     request.recording.delay = std::chrono::milliseconds(parse_number<int>(text));
                     if (request.recording.delay.count() < -1) throw Error("expected at least -1");
                   });
  declare_duration(options, request.recording.duration);
  options.value("control", request.recording.control, "CHANNEL",
                "Take 'enable' and 'disable' from fd:N[,ACKS] or fifo:PATH[,ACKS]");
  options.flag("dry-run", request.is_dry_run, "Check the options, and open and run nothing");
}

void declare_files(Options& options, capture::FileSettings& files) {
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
                   [&](std::string_view text) { files.most_bytes = parse_size(text); });
  options.custom("switch-output", PERFHOST_VALUE_ATTACHED, "WHEN",
                 "Start a new file on 'signal' (SIGUSR2; default), at a size\nsuch as 100M, or "
                 "after a time such as 30s",
                 [&](const Options::Use& use) {
                   files.rotation =
                       capture::Rotation::parse(use.negated ? "" : use.value.value_or("signal"));
                 });
  options.value("switch-max-files", files.most_files, "N", "Keep only the last N of those files");
  options.flag("timestamp-filename", files.stamps_names, "Add the time to the file's name");
  declare_habit(options, "timestamp-boundary", "Note the times of the first and last samples");
}

void declare_keeping(Options& options, capture::Keeping& keeping) {
  options.on_value("keep", "TIME[,SIZE]",
                   "Hold only the last TIME, in at most SIZE of memory (default:\n256M), and write "
                   "it on SIGUSR2 and at the end",
                   [&](std::string_view text) {
                     const std::size_t comma = text.find(',');
                     keeping.nanoseconds =
                         parse_duration(text.substr(0, comma), nanoseconds_a_second);
                     if (comma != text.npos)
                       keeping.most_bytes = parse_size(text.substr(comma + 1));
                   });
  options.on_value("write-on", "[PATH:]FUNCTION", "With --keep, also write when this function runs",
                   [&](std::string_view text) {
                     if (text.empty()) throw Error("expected a function");
                     keeping.function = text;
                   });
}

void declare_build_ids(Options& options, RecordRequest& request) {
  options.flag("no-buildid-cache,N", request.skips_cache,
               "Keep no sampled files in the build-id cache");
  options.flag("no-buildid,B", request.skips_build_ids,
               "List no build ids in the header, and cache no files");
  options.flag("buildid-all", request.caches_all, "Cache all mapped files, even those not sampled");
  options.flag("buildid-mmap", request.recording.sampling.content.maps_build_ids,
               "Record a build id with each mapping (default)");
  options.custom("debuginfod", PERFHOST_VALUE_ATTACHED, "URLS",
                 "Cache the debug files of sampled code, from these servers\n(default: "
                 "DEBUGINFOD_URLS)",
                 [&request](const Options::Use& use) {
                   request.debug_servers = use.value.value_or("");
                   if (use.negated) request.debug_servers.reset();
                 });
  options.value("vmlinux", request.kernel_image, "FILE",
                "The running kernel's ELF file, to keep in the build-id cache");
  options.flag("kcore", request.copies_kernel,
               "Make the recording a folder, with a copy of the kernel's code");
  options.custom("embed-symbols", PERFHOST_VALUE_NONE, "",
                 "Store the names that the samples need, for use on any machine",
                 [&request](const Options::Use& use) { request.embeds = !use.negated; });
}

void declare_sampling(Options& options, RecordRequest& request) {
  auto& sampling = request.recording.sampling;
  declare_rate(options, sampling, &request.recording.trace.pages);
  options.flag("overwrite", sampling.overwrite,
               "Keep only the newest samples that fit the buffers");
  options.flag("off-cpu", sampling.off_cpu,
               "Add the time that threads are blocked or wait for a CPU");
  options.flag("strict-freq", sampling.insists_on_frequency,
               "Fail if the kernel allows only a lower frequency");
  options.custom("no-samples,n", PERFHOST_VALUE_NONE, "",
                 "Take no samples: record only processes, mappings and -s",
                 [&sampling](const Options::Use& use) { sampling.takes_samples = use.negated; });
  options.flag("exclude-perf", sampling.excludes_recorder,
               "Leave out the tracepoints that the recorder itself hits");
}

}  // namespace

void declare_record(Options& options, RecordRequest& request) {
  request.events.declare(options, "What to sample (default: cycles, or else cpu-clock)");
  declare_sampling(options, request);
  declare_snapshots(options, request.recording.trace);
  request.stacks.declare(options);
  declare_content(options, request.recording.sampling.content);
  declare_whom(options, request);
  declare_timing(options, request);
  declare_files(options, request.recording.files);
  options.value("switch-output-event", request.switching_events, "EVENT[,...]",
                "Start a new file when one of these happens, and on SIGUSR2");
  declare_keeping(options, request.recording.files.keeping);
  declare_recorder(options, request.recording.sampling);
  options.custom("aio", PERFHOST_VALUE_ATTACHED, "N",
                 "Compress and write on another thread, with up to N times\n128 MiB waiting "
                 "(default: 1, at most 4)",
                 [&request](const Options::Use& use) {
                   const auto count = parse_number<std::size_t>(use.value.value_or("1"));
                   if (count > 4) throw Error("expected at most 4");
                   request.recording.write_queue_bytes = use.negated ? 0 : count << 27;
                 });
  declare_build_ids(options, request);
  declare_record_settings(options, request);
  declare_guest_side(options, request.side);
  declare_guest_files(options, request.recording.guest_paths);
  options.custom("quality", PERFHOST_VALUE_NONE, "",
                 "Say what is wrong with the profile (default: on a terminal)",
                 [&request](const Options::Use& use) { request.judges = !use.negated; });
  options.flag("quiet,q", request.is_quiet, "Show no warnings or summary");
}

void declare_record_settings(Options& options, RecordRequest& request) {
  options.on_setting("record.build-id", [&request](std::string_view text) {
    request.skips_cache = text == "no-cache";
    request.skips_build_ids = text == "skip" || text == "mmap";
    request.recording.sampling.content.maps_build_ids = text != "no-mmap";
    if (!request.skips_cache && !request.skips_build_ids && text != "cache" && text != "no-mmap") {
      throw Error(fmt::format("expected cache, no-cache, skip, mmap or no-mmap, not '{}'", text));
    }
  });
  options.on_setting("guest.side",
                     [&request](std::string_view text) { request.side = parse_side(text); });
}

}  // namespace perfhost::frontend
