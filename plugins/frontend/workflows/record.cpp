#include "frontend/workflows/record.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/capture/output/recording_folder.hpp"
#include "engine/capture/sample/guests.hpp"
#include "engine/events/event_parser.hpp"
#include "engine/query/quality/quality.hpp"
#include "engine/rewrite/embedding.hpp"
#include "engine/symbols/store/held_files.hpp"
#include "frontend/options/sampling_options.hpp"
#include "frontend/workflows/kept_files.hpp"
#include "frontend/workflows/reading.hpp"
#include "frontend/workflows/record_lines.hpp"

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
  for (const auto& list : request.switching_events) {
    std::ranges::move(events::parse_events(catalog, list),
                      std::back_inserter(request.recording.switching_events));
    request.recording.files.rotation.on_signal = true;
  }
  const bool names_frames = !sampling.content.user_frames || !sampling.content.kernel_frames;
  if (names_frames && !sampling.off_cpu) request.stacks.want();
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
                                      : request.caches_all    ? capture::BuildIds::all_cached
                                                              : capture::BuildIds::cached;
  request.recording.files.check();
  const auto& output = request.recording.files.path;
  if (output == "-" || std::filesystem::is_other(output)) {
    if (request.copies_kernel) throw UsageError("--kcore needs a regular file");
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
  check_kept_files(invocation.host, machine, request);
  const RecordLines lines(invocation, request);
  std::set<std::string> written;
  request.recording.on_switch = [&](const std::string& path) {
    written.insert(path);
    lines.tell_switch(path);
  };
  request.recording.on_overwritten = [&](auto held, auto all) { lines.tell_time_held(held, all); };
  capture::plan_trace(invocation.host, machine, request.recording);
  if (request.is_dry_run) {
    capture::plan_sampling(machine, request.recording.sampling,
                           capture::resolve_target(machine, request.recording.target, getpid()),
                           warn);
    return 0;
  }
  std::optional<capture::EarlierFolder> earlier;
  if (const auto& files = request.recording.files; !files.appends && files.path != "-")
    earlier.emplace(files.path);
  const auto result = capture::record(machine, request.recording, invocation);
  earlier.reset();
  written.insert(result.path);
  const bool is_file = is_file_at(result.path);
  embed_symbols(invocation.host, request, written, result);
  for (const auto& loss : result.losses) warn(loss);
  keep_files(invocation.host, machine, request, result);
  const auto& cache_problems = result.cache_problems;
  // The recording is whole all the same, so this is advice, for people alone.
  if (!cache_problems.empty() && isatty(STDERR_FILENO) != 0) {
    const std::size_t others = cache_problems.size() - 1;
    warn(cache_problems.front() + (others == 0 ? "" : fmt::format(" (and {} more)", others)));
  }
  lines.tell_result(result);
  if (is_file && !request.is_quiet &&
      request.judges.value_or(isatty(STDERR_FILENO) != 0 &&
                              request.recording.sampling.takes_samples)) {
    const bool is_sound = sum_up_quality(invocation.host, result.path, *result.held_files);
    if (request.judges == true && is_sound && result.totals.lost_samples == 0 &&
        result.totals.samples != 0)
      lines.say("No flaw touches 1% of the samples");
  }
  return result.exit_status;
}

}  // namespace perfhost::frontend
