#include "frontend/workflows/record.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <set>

#include "engine/capture/sample/guests.hpp"
#include "engine/events/event_parser.hpp"
#include "engine/query/quality/quality.hpp"
#include "engine/rewrite/embedding.hpp"
#include "engine/symbols/store/held_files.hpp"
#include "frontend/options/sampling_options.hpp"
#include "frontend/workflows/reading.hpp"
#include "support/printable.hpp"

namespace perfhost::frontend {

namespace {

bool is_file_at(const std::string& path) {
  return path != "-" && std::filesystem::is_regular_file(path);
}

// Nobody expects the end of a recording to wait for downloads.
model::ReadSettings settings_with(const symbols::HeldFiles& held) {
  return {.inlines = false,
          .ordered_samples = false,
          .advice = model::Advice::none,
          .downloads = false,
          .hardware_trace = false,
          .paths = {.held = &held}};
}

void embed_symbols_in(const Host& host, const std::string& path, const symbols::HeldFiles& held,
                      rewrite::Extent extent) {
  try {
    auto recording = open_perf_data(host, perfdata::Input::open(path, true), settings_with(held));
    rewrite::embed_symbols(recording, extent);
  } catch (const std::runtime_error& error) {
    throw Error(path + " is whole, but its symbols could not be embedded: " + error.what());
  }
}

// Unasked, it is done only for the names that would otherwise be gone for good.
void embed_symbols(const Host& host, const RecordRequest& request,
                   const std::set<std::string>& written, const capture::RecordResult& result) {
  using rewrite::Extent;
  const bool is_whole =
      request.embeds.value_or(!result.cache_problems.empty() && result.held_files->has_stray());
  if (!is_whole && !result.has_unidentified_code) return;
  for (const auto& path : written) {
    if (!is_file_at(path)) continue;
    embed_symbols_in(host, path, *result.held_files,
                     is_whole ? Extent::all_files : Extent::files_without_build_ids);
  }
}

// Warns of an empty recording, of unnamed code, and of cut or absent stacks. Returns true if there
// was nothing to say.
bool sum_up_quality(const Host& host, const std::string& path, const symbols::HeldFiles& held) {
  auto recording = open_perf_data(host, perfdata::Input::open(path, true), settings_with(held));
  query::Quality quality;
  while (const auto* batch = recording.next()) quality.count(*batch);
  auto flaws = quality.flaws(recording, query::Occasion::recording);
  std::erase_if(flaws, [](const auto& flaw) { return !flaw.is_notable; });
  for (const auto& flaw : flaws) host.warn(flaw.text());
  return flaws.empty();
}

void tell_time_held(std::chrono::duration<double> held, std::chrono::duration<double> all) {
  const auto text =
      held == all ? fmt::format("all {:.2f} s", all.count())
                  : fmt::format("the last {:.2f} s of {:.2f} s. --keep holds a time of your choice",
                                held.count(), all.count());
  std::fprintf(stderr, "[ perfhost record: The buffers held %s ]\n", text.c_str());
}

std::vector<events::EventRequest> choose_events(events::EventCatalog& catalog,
                                                const RecordRequest& request) {
  auto chosen = request.events.resolve(catalog);
  if (chosen.empty()) {
    chosen = request.recording.sampling.off_cpu ? events::parse_events(catalog, "cpu-clock")
                                                : frontend::default_events(catalog);
  }
  request.events.apply_to_all(chosen);
  capture::choose_sides(request.side, chosen);
  return chosen;
}

void complete_request(events::EventCatalog& catalog, RecordRequest& request) {
  auto& sampling = request.recording.sampling;
  sampling.events = choose_events(catalog, request);
  sampling.call_graph = request.stacks.resolve(catalog.host());
  sampling.starts_paused = request.recording.delay.count() != 0;
  sampling.may_pause = sampling.starts_paused || !request.recording.control.empty();
  if (sampling.off_cpu && sampling.call_graph.mode == capture::CallGraph::Mode::none)
    sampling.call_graph = capture::CallGraph::parse("auto");
  request.recording.guest_paths = with_settings(catalog.host(), request.recording.guest_paths);
  request.recording.keeps_names = request.embeds != false;
  if (request.recording.target.with_descendants && request.recording.target.pids.empty())
    throw UsageError("--descendants needs -p");
  if (request.events.names_cgroups()) {
    if (request.recording.target.names_tasks())
      throw UsageError("cgroups cannot be combined with -p, -t or -u");
    request.recording.target.system_wide = true;
  }
  request.recording.files.build_ids = request.skips_build_ids ? capture::BuildIds::ignored
                                      : request.skips_cache   ? capture::BuildIds::listed
                                                              : capture::BuildIds::cached;
  request.recording.files.check();
  const auto& output = request.recording.files.path;
  if (!is_file_at(output) && (output == "-" || std::filesystem::exists(output))) {
    if (request.embeds == true) throw UsageError("--embed-symbols needs a regular file");
    if (request.judges == true) throw UsageError("--quality needs a regular file");
  }
}

}  // namespace

int record(const Invocation& invocation, RecordRequest request) {
  const auto machine = kernel::Machine::from_environment();
  const auto warn = [&](const std::string& message) { invocation.host.warn(message); };
  if (request.recording.target.system_wide && request.recording.target.names_tasks())
    warn("-p and -t take the place of -a");
  events::EventCatalog catalog(invocation.host, machine);
  complete_request(catalog, request);
  std::set<std::string> written;
  request.recording.on_switch = [&](const std::string& path) {
    written.insert(path);
    if (!request.is_quiet)
      std::fprintf(stderr, "[ perfhost record: Dump %s ]\n", printable(path).c_str());
  };
  if (!request.is_quiet) request.recording.on_overwritten = tell_time_held;
  capture::plan_trace(invocation.host, machine, request.recording);
  if (request.is_dry_run) {
    capture::plan_sampling(machine, request.recording.sampling,
                           capture::resolve_target(machine, request.recording.target, getpid()),
                           warn);
    return 0;
  }
  const auto result = capture::record(machine, request.recording, invocation);
  const auto& [path, totals, status, cache_problems, held, has_unidentified_code, losses] = result;
  written.insert(path);
  const bool is_file = is_file_at(path);
  embed_symbols(invocation.host, request, written, result);
  for (const auto& loss : losses) warn(loss);
  // The recording is whole all the same, so this is advice, for people alone.
  if (!cache_problems.empty() && isatty(STDERR_FILENO) != 0) {
    const std::size_t others = cache_problems.size() - 1;
    warn(cache_problems.front() + (others == 0 ? "" : fmt::format(" (and {} more)", others)));
  }
  if (!request.is_quiet) {
    std::fprintf(
        stderr, "[ perfhost record: Captured and wrote %.3f MB %s (%" PRIu64 " samples) ]\n",
        static_cast<double>(totals.bytes) / (1 << 20), printable(path).c_str(), totals.samples);
    if (is_file && request.judges.value_or(isatty(STDERR_FILENO) != 0)) {
      const bool is_sound = sum_up_quality(invocation.host, path, *held);
      if (request.judges == true && is_sound && totals.lost_samples == 0 && totals.samples != 0)
        std::fputs("[ perfhost record: No flaw touches 1% of the samples ]\n", stderr);
    }
  }
  return status;
}

}  // namespace perfhost::frontend
