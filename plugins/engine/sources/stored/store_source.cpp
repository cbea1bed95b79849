#include "engine/sources/stored/store_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <perfhost/options.hpp>

#include "engine/sources/imported/summed_rows.hpp"
#include "engine/sources/stored/survey.hpp"
#include "support/label_names.hpp"
#include "support/printable.hpp"

namespace perfhost::sources {
namespace {

// Whether the selection comes quickly even if none of its sums is added to another.
bool is_small(const Host& host, const SeriesSummary& whole) {
  const auto setting = host.setting("store.detail-limit");
  const std::uint64_t few_sums = setting ? setting->parse(parse_number<std::uint64_t>) : 300'000;
  return (whole.sums != 0 ? whole.sums : whole.samples) <= few_sums;
}

std::uint64_t time_of_day() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(std::chrono::nanoseconds(now).count());
}

std::uint32_t index_or_zero(std::span<const std::string_view> names, std::string_view name) {
  return static_cast<std::uint32_t>((std::ranges::find(names, name) - names.begin()) %
                                    std::ssize(names));
}

// A plugin may be anyone's, and so may the file that it has read.
void check_answer(const StoredProfile& answer) {
  const auto is_sound = [&](const StoredSum& sum) {
    return sum.series < answer.series.size() && sum.stack < answer.stack_count();
  };
  if (!std::ranges::all_of(answer.sums, is_sound) ||
      !std::ranges::is_sorted(answer.stack_offsets) ||
      answer.stack_offsets.back() > answer.stack_frames.size() ||
      std::ranges::any_of(answer.stack_frames,
                          [&](std::uint32_t frame) { return frame >= answer.frames.size(); }))
    throw Error("the store's answer refers to what it does not hold");
}

}  // namespace

StoreSource::StoreSource(const Host& host, const StoreName& name, unsigned mode,
                         const model::ReadSettings& settings)
    : SampleSource(host, settings),
      location_(name.location),
      store_({host, name.location}),
      selection_(parse_selection(name.selection, time_of_day())) {
  auto summaries = survey_selection(host, store_, location_, selection_);
  whole_ = whole_of(summaries);
  describe({.name = name.selection.empty() ? location_ : location_ + "?" + name.selection,
            .mode = mode,
            .is_imported = true,
            .sample_times = Range{whole_.start, whole_.end}});

  // A view of one event shows the first.
  std::map<std::string, std::uint64_t> samples;
  for (const auto& each : summaries) {
    samples[each.series.event] += each.samples;
    has_processes_ |= each.series.labels.contains(label_names::process);
    has_waits_ |= each.series.labels.contains(label_names::state);
  }
  std::ranges::stable_sort(summaries, std::greater(),
                           [&](const SeriesSummary& each) { return samples[each.series.event]; });
  for (const auto& each : summaries) add_event(each.series);
  for (const auto label : {label_names::process, label_names::state, label_names::reason})
    keep_label(std::string(label));
}

std::optional<std::uint32_t> StoreSource::event_of(const Series& series) const {
  const auto wanted = imported_event(series.event, series.unit);
  const auto found = std::ranges::find_if(events_, [&](const events::Event& event) {
    return event.name == wanted.name && event.unit == wanted.unit;
  });
  if (found == events_.end()) return std::nullopt;
  return found - events_.begin();
}

void StoreSource::add_event(const Series& series) {
  if (event_of(series)) return;
  auto& attributes = events_.emplace_back(imported_event(series.event, series.unit)).attributes;
  attributes.sample_type |= PERF_SAMPLE_TIME;
  if (has_processes_) attributes.sample_type |= PERF_SAMPLE_TID;
}

perfhost_wait StoreSource::wait_of(const Series& series) {
  return {index_or_zero(label_names::states, series.label(label_names::state)),
          index_or_zero(label_names::reasons, series.label(label_names::reason)),
          PERFHOST_NO_THREAD, PERFHOST_NO_STACK};
}

const std::vector<std::string>& StoreSource::label_names() {
  if (!label_names_) label_names_ = label_names_in(store_, selection_);
  return *label_names_;
}

void StoreSource::keep_label(const std::string& name) {
  auto& kept = selection_.kept_labels;
  if (selection_.keeps_all_labels || std::ranges::count(kept, name) != 0) return;
  if (code_) {
    throw Error(fmt::format("the samples were summed over all values of {0}: start with -s {0}",
                            printable(name)));
  }
  kept.push_back(name);
}

std::string_view StoreSource::label(ThreadId thread, std::string_view name) const {
  if (thread >= thread_labels_.size()) throw Error(fmt::format("there is no thread {}", +thread));
  const auto& labels = *thread_labels_[thread];
  const auto found = labels.find(name);
  return found != labels.end() ? std::string_view(found->second) : std::string_view();
}

void StoreSource::keep_what_fits() {
  keeps_times_ = selection_.keeps_all_labels = is_small(host(), whole_);
}

StoreSource::Timeline StoreSource::plan_timeline(const std::string& label) {
  if (code_) throw Error("a timeline must be asked for before the samples");
  Timeline timeline{choose_slots(store_, selection_, label)};
  const auto& [start, width, count, lanes] = timeline.slots;
  selection_.from = start;
  // Windows that arrive meanwhile must not fall after the last slot.
  if (const std::uint64_t end = start + count * width;
      selection_.until == 0 || end < selection_.until)
    selection_.until = end;
  keeps_times_ = is_small(host(), whole_) || count * lanes <= 2;
  if (*keeps_times_) {
    selection_.slot_width = width;
    keep_label(label);
    return timeline;
  }
  timeline.overview = store_.read({.matches = selection_.matches,
                                   .from = selection_.from,
                                   .until = selection_.until,
                                   .kept_labels = {label, std::string(label_names::state)},
                                   .slot_width = width,
                                   .has_stacks = false});
  check_answer(timeline.overview);
  return timeline;
}

// One that takes sums is shown the same sample at the first moment and at the last.
bool StoreSource::reader_tells_times_apart() {
  if (!settings().sums) return true;
  if (!settings().distinguish) return false;
  model::Batch probe;
  probe.resize(2);
  probe.time = {whole_.start, std::max(whole_.end, whole_.start + 1) - 1};
  std::ranges::fill(probe.cpu, -1);
  std::ranges::fill(probe.thread, ThreadId(0));
  std::array<std::uint64_t, 2> distinctions{};
  settings().distinguish(probe, distinctions);
  return distinctions[0] != distinctions[1];
}

void StoreSource::start() {
  static const Labels none;
  thread_labels_.assign(catalog().threads.size(), &none);  // The idle thread, which all have.
  const bool is_chosen = keeps_times_.has_value();
  const bool wants_times = is_chosen ? keeps_times_.value_or(false) : reader_tells_times_apart();
  if (selection_.slot_width == 0 && (wants_times || !settings().filter.time.empty()))
    selection_.slot_width = nanoseconds_a_second;
  answer_ = store_.read(selection_);
  check_answer(answer_);
  if (selection_.slot_width == 0) {
    for (auto& sum : answer_.sums) sum.time = is_chosen ? 0 : whole_.start;
  } else if (!std::ranges::is_sorted(answer_.sums, {}, &StoredSum::time)) {
    std::ranges::stable_sort(answer_.sums, {}, &StoredSum::time);
  }
  whole_.samples = 0;
  for (const auto& sum : answer_.sums) whole_.samples += sum.samples;
  add_series();
  code_.emplace(answer_, *this);
}

void StoreSource::add_series() {
  auto& threads = catalog().threads;
  std::map<Labels, ThreadId> ids;
  for (const auto& series : answer_.series) {
    add_event(series);  // An agent may have begun it since the survey.
    const auto [entry, is_new] = ids.try_emplace(series.labels, threads.next_id());
    const ThreadId id = entry->second;
    if (is_new) {
      const auto process = series.label(label_names::process);
      threads.add({-1, -1, process.empty() ? "all" : printable(process), id, id});
      thread_labels_.push_back(&series.labels);
    }
    series_.push_back({event_of(series).value_or(0), id, wait_of(series)});
  }
}

bool StoreSource::fill(model::Batch& batch) {
  constexpr std::uint32_t batch_size = 4096;
  if (!code_) return false;
  for (; next_ < answer_.sums.size() && batch.count < batch_size; ++next_) {
    const auto& sum = answer_.sums[next_];
    const auto& [event, thread, wait] = series_[sum.series];
    const auto [location, stack] = code_->at(sum.stack);
    add_summed_row(*this, {event, thread, location, stack, sum.time, {sum.period, sum.samples}},
                   batch);
    if (has_waits_) batch.wait.push_back(wait);
  }
  return batch.count != 0;
}

}  // namespace perfhost::sources
