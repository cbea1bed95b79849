#include "frontend/workflows/reading.hpp"

#include <fmt/format.h>
#include <perfhost/stack_filter.h>
#include <unistd.h>

#include <filesystem>

#include "engine/dump/header_text.hpp"
#include "engine/sources/imported/imported_source.hpp"
#include "engine/sources/live/live_source.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "engine/sources/stored/store_source.hpp"
#include "frontend/options/guest_options.hpp"
#include "frontend/workflows/progress_bar.hpp"
#include "support/commands.hpp"

namespace perfhost::frontend {

namespace {

std::unique_ptr<query::Progress> progress_for(const perfdata::Input& input,
                                              const model::ReadSettings& settings) {
  return settings.progress
             ? std::make_unique<ProgressBar>(input.name, input.size + input.part_bytes)
             : nullptr;
}

bool is_store_file(perfdata::Input& input) {
  constexpr std::string_view signature{"SQLite format 3\0", 16};
  return input.seekable && input.peek(signature.size()) == signature;
}

unsigned permissions_of(const perfdata::Input& input) {
  return input.file.status().st_mode & ACCESSPERMS;
}

std::unique_ptr<model::SampleSource> source_for(const Host& host, perfdata::Input input,
                                                const model::ReadSettings& settings) {
  if (const auto importer = sources::Importer::find(host, input))
    return std::make_unique<sources::ImportedSource>(host, *importer, std::move(input), settings);
  if (is_store_file(input)) {
    return std::make_unique<sources::StoreSource>(host, StoreName{input.name},
                                                  permissions_of(input), settings);
  }
  return std::make_unique<sources::PerfSource>(host, std::move(input), settings);
}

// Only --symbols reads twice. The same open file is taken, whatever its path leads to by now.
query::Recording::Reopen reopener_for(const Host& host, const perfdata::Input& input,
                                      const model::ReadSettings& settings) {
  if (settings.filter.symbols.empty() || !input.seekable) return {};
  auto file = kernel::open_regular_file(fmt::format("/proc/self/fd/{}", input.file.get()));
  if (!file) return {};
  auto twin = std::make_shared<perfdata::Input>(
      perfdata::Input{input.name, std::move(file), input.seekable, input.size, input.folder,
                      input.part_bytes, input.modified});
  return [host, twin](const model::ReadSettings& wanted) {
    return source_for(host, std::move(*twin), wanted);
  };
}

}  // namespace

symbols::SearchPaths with_settings(const Host& host, symbols::SearchPaths paths) {
  for (const auto& [name, value, origin] : host.settings()) {
    if (name == "buildid.dir") paths.cache_folder = value;
    for (const auto& option : guest_file_options) {
      if (auto& path = paths.*option.path; name == option.setting && path.empty()) path = value;
    }
  }
  if (paths.ignores_kernel_image) paths.kernel_image.clear();
  return paths;
}

model::ReadSettings with_settings(const Host& host, model::ReadSettings settings) {
  settings.paths = with_settings(host, std::move(settings.paths));
  if (const auto side = host.setting("guest.side"); side && settings.side == symbols::Side::unsaid)
    settings.side = side->parse(parse_side);
  if (const auto weighs = host.setting("mem.weigh")) settings.weighs |= weighs->parse(parse_truth);
  settings.runtime_frames |= host.flag("runtime-frames", "call-graph.runtime-frames");
  // Advice, unlike news of lost data, is for people alone.
  if (isatty(STDERR_FILENO) == 0) settings.advice = model::Advice::none;
  settings.is_watched = isatty(STDOUT_FILENO) != 0;
  for (const auto& [name, value, origin] : host.options()) {
    if (has_provider(host, PERFHOST_STACK_FILTER_1, name))
      settings.stack_filters.push_back({std::string(name), std::string(value)});
  }
  return settings;
}

query::Recording open_recording(const Host& host, perfdata::Input input,
                                const model::ReadSettings& settings) {
  auto progress = progress_for(input, settings);
  auto reopen = reopener_for(host, input, settings);
  return query::Recording(source_for(host, std::move(input), with_settings(host, settings)),
                          std::move(progress), std::move(reopen));
}

bool is_selection(const std::string& path) {
  std::error_code missing;
  return split_store_name(path).location != path ||
         (!scheme_of(path).empty() && !std::filesystem::exists(path, missing));
}

query::Recording open_recording(const Host& host, const std::string& path, bool force,
                                const model::ReadSettings& settings) {
  if (!is_selection(path))
    return open_recording(host, perfdata::Input::open(path, force), settings);
  const auto name = split_store_name(path);
  unsigned mode = model::Description().mode;
  if (scheme_of(name.location).empty()) {
    auto input = perfdata::Input::open(name.location, force);
    if (!is_store_file(input))
      throw UsageError(name.location + " is no store, so it takes no selection after a '?'");
    mode = permissions_of(input);
  }
  const auto open = [host, name, mode](const model::ReadSettings& wanted) {
    return std::make_unique<sources::StoreSource>(host, name, mode, wanted);
  };
  return query::Recording(open(with_settings(host, settings)), {}, open);
}

query::Recording open_perf_data(const Host& host, perfdata::Input input,
                                const model::ReadSettings& settings) {
  auto progress = progress_for(input, settings);
  return query::Recording(
      std::make_unique<sources::PerfSource>(host, std::move(input), with_settings(host, settings)),
      std::move(progress));
}

std::string describe_header(const query::Recording& recording, bool with_topology) {
  if (const auto* reader = sources::reader_of(recording.source()))
    return dump::describe_header(reader->input(), reader->metadata(), with_topology);
  if (const auto* live = dynamic_cast<const sources::LiveSource*>(&recording.source()))
    return dump::describe_header({.name = recording.name()}, live->metadata(), with_topology);
  auto text = fmt::format("imported from : {}\n", recording.name());
  for (const auto& event : recording.events())
    text += fmt::format("event : name = {}{}{}\n", event.name,
                        event.unit.empty() ? "" : ", unit = ", event.unit);
  return text;
}

}  // namespace perfhost::frontend
