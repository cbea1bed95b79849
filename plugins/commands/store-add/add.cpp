#include <fmt/format.h>

#include <algorithm>
#include <perfhost/command.hpp>
#include <perfhost/store.hpp>

#include "engine/query/windows/labels.hpp"
#include "engine/query/windows/window_namer.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "frontend/workflows/reading.hpp"
#include "perf/clocks.hpp"
#include "perf/counter.hpp"
#include "support/content_ids.hpp"
#include "support/printable.hpp"

namespace perfhost::store_add {
namespace {

constexpr std::uint64_t minute = 60 * nanoseconds_a_second;
constexpr std::string_view recording_label = "recording";

// Of its bytes and not its names, which change as programs are deleted or get their symbols.
std::uint64_t identify(const perfdata::Input& input, const Labels& labels) {
  ContentHash hash;
  hash.add(content_id(Series{.labels = labels}));
  std::vector<char> buffer(1 << 20);
  for (std::uint64_t offset = 0;;) {
    const std::size_t count = input.file.read_at(buffer, offset);
    if (count == 0) return hash.value();
    hash.add({buffer.data(), count});
    offset += count;
  }
}

// What must be added to its times to give dates, if it says. The sum may wrap around.
std::optional<std::uint64_t> stated_epoch(const query::Recording& recording) {
  const auto& times = recording.description().sample_times;
  constexpr std::uint64_t year_2001 = 1'000'000'000 * nanoseconds_a_second;
  if (times && times->first >= year_2001) return 0;
  const auto* reader = sources::reader_of(recording.source());
  if (reader == nullptr) return std::nullopt;
  auto pair = reader->metadata().feature(perfdata::Feature::clock_reference);
  if (!pair || pair->rest().size() < 24) return std::nullopt;
  pair->u64();  // The version and the clock.
  const std::uint64_t date = pair->u64();
  return date - pair->u64();
}

struct Minute {
  StackSums sums;
  Range times{UINT64_MAX, 0};
};

// Times count from the first sample where there is no epoch.
std::map<std::uint64_t, Minute> sum_by_minute(query::Recording& recording,
                                              windows::WindowNamer& namer,
                                              std::optional<std::uint64_t> epoch) {
  std::map<std::uint64_t, Minute> minutes;
  std::optional<std::uint64_t> first;
  while (const auto* batch = recording.next()) {
    for (std::uint32_t row = 0; row < batch->count; ++row) {
      const std::uint64_t own = batch->time[row];
      if (!first) first = own;
      const std::uint64_t time = epoch ? own + *epoch : std::max(own, *first) - *first;
      auto& [sums, times] = minutes[time / minute];
      namer.sum(*batch, row, sums);
      times = {std::min(times.first, time), std::max(times.last, time)};
    }
  }
  return minutes;
}

// It ends when its file was written, unless a copy with another date has been added before.
std::uint64_t choose_start(Store& store, const std::string& mark, std::uint64_t written,
                           std::uint64_t length) {
  const auto earlier = store.list({.matches = {{std::string(recording_label), mark}}});
  if (!earlier.empty()) return std::ranges::min(earlier, {}, &SeriesSummary::start).start;
  const std::uint64_t start = written - std::min(written, length);
  return start - start % nanoseconds_a_second;
}

class AddCommand {
 public:
  static constexpr auto arguments = "STORE [RECORDING...]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto examples = "perfhost store add profiles.db perf.data --label build=41";

  void declare(Options& options) {
    options.on_value("label", "NAME=VALUE",
                     "A label for every sample, such as build=41 or service=api",
                     [this](std::string_view text) { windows::add_label(labels_, text); });
    options.flag("inline", settings_.inlines, "Store inlined functions in stacks (default)");
    options.value("symfs", settings_.paths.root, "DIR", "Look for programs under this folder");
    options.value("kallsyms", settings_.paths.kernel_symbols, "FILE", "A copy of /proc/kallsyms");
    options.flag("force,f", force_, "Read a file that another user owns");
    options.flag("quiet,q", is_quiet_, "Show no warnings or summary");
  }

  int run(const Invocation& invocation) const {
    const auto& words = invocation.arguments;
    if (words.empty()) throw UsageError("name a store, as in 'store add profiles.db perf.data'");
    if (words.front().find('?') != std::string::npos)
      throw UsageError("this takes a whole store: leave out the '?', and give --label NAME=VALUE");
    Store store({invocation.host, words.front()});
    std::vector paths(words.begin() + 1, words.end());
    if (paths.empty()) paths.emplace_back();
    for (const auto& path : paths) add(invocation, store, perfdata::Input::open(path, force_));
    return 0;
  }

 private:
  void add(const Invocation& invocation, Store& store, perfdata::Input input) const {
    const auto written = input.seekable
                             ? static_cast<std::uint64_t>(kernel::date_of(input.modified))
                             : kernel::read_clock(CLOCK_REALTIME);
    if (!input.seekable) input.make_seekable("");
    const std::uint64_t id = identify(input, labels_);
    auto recording = frontend::open_recording(invocation.host, std::move(input), settings_);
    const auto epoch = stated_epoch(recording);
    const auto mark = fmt::format("{:016x}", id);
    auto labels = labels_;
    if (!epoch) labels.insert_or_assign(std::string(recording_label), mark);
    windows::WindowNamer namer(recording, labels);
    auto minutes = sum_by_minute(recording, namer, epoch);
    if (minutes.empty()) throw Error(recording.name() + " has no samples to add");

    if (scheme_of(invocation.arguments.front()).empty()) store.create();
    const std::uint64_t start =
        epoch ? 0 : choose_start(store, mark, written, minutes.rbegin()->second.times.last);
    std::uint64_t samples = 0;
    for (auto& [number, each] : minutes) {
      windows::WindowSums sums;
      namer.name(each.sums.take(), sums);
      const Window window{ContentHash().add(id).add(number).value(), start + each.times.first,
                          start + each.times.last + 1, sums.take()};
      if (write(store, window, recording.name())) samples += windows::count_samples(window.profile);
    }
    recording.conclude();
    if (is_quiet_) return;
    const auto name = printable(recording.name());
    const auto news = samples != 0 ? fmt::format("Added {} samples of {}", samples, name)
                                   : fmt::format("The store has {} already", name);
    std::fprintf(stderr, "[ perfhost store add: %s ]\n", news.c_str());
  }

  // False if the store had it. The oldest comes first, so nothing is stored of one that is too old.
  static bool write(Store& store, const Window& window, const std::string& name) {
    const auto outcome = store.write(window);
    if (outcome != WindowOutcome::expired) return outcome == WindowOutcome::stored;
    throw Error(name +
                " is older than the store keeps: first run 'perfhost store retention STORE "
                "DAYS|forever'");
  }

  Labels labels_;
  model::ReadSettings settings_;
  bool force_ = false;
  bool is_quiet_ = false;
};

}  // namespace
}  // namespace perfhost::store_add

PERFHOST_PLUGIN(perfhost::command<perfhost::store_add::AddCommand>(
    "store add", "Put recordings in a store, with labels"))
