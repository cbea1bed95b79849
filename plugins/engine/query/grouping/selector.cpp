#include "engine/query/grouping/selector.hpp"

#include <perfhost/profile.hpp>

#include "engine/base/at_exit.hpp"
#include "engine/model/address_locator.hpp"
#include "engine/symbols/guest/guest_files.hpp"

namespace perfhost::grouping {

Selector::Selector(query::Recording& recording, const Selection& selection, bool marks_modes)
    : recording_(recording),
      filter_(recording.filter()),
      selection_(selection),
      marks_modes_(marks_modes) {
  if (const auto side = recording.settings().side;
      side == symbols::Side::host || side == symbols::Side::guest) {
    selection_.accepts_code = [&catalog = recording.catalog(), side,
                               accepts = selection.accepts_code](LocationId code) {
      return model::is_guest_mode(catalog.locations[code].mode) == (side == symbols::Side::guest) &&
             (!accepts || accepts(code));
    };
  }
  if (selection.needs_parent) {
    parent_key_.emplace(std::vector<KeyProvider>{recording.host().load<perfhost_sort_key>(
                            PERFHOST_SORT_KEY_1, "parent")},
                        recording);
  }
}

StackSums Selector::read(KeySet& keys) {
  if (!recording_.has_started()) {
    recording_.settings().ordered_samples = false;
    keys.allow_sums();
  }
  const AtExit forget_keys([this] { recording_.settings().distinguish = {}; });
  auto& executor = recording_.source().executor();
  StackSums sums;
  // Another thread sums a copy of each batch, while this one reads on.
  model::Batch copy;
  std::vector<TupleId> contexts;
  std::future<void> summed;
  const AtExit await_sums([&] { executor.settle(summed); });
  while (const auto* samples = recording_.next()) {
    const auto& batch = selection_.branches ? split_into_branches(*samples) : *samples;
    if (summed.valid()) executor.wait(summed);
    copy.clear();
    copy.append(batch);
    if (const auto marked = marked_events(batch); marked.data() != batch.event.data())
      std::ranges::copy(marked, copy.event.begin());
    const auto own = keys.contexts_of(batch);
    contexts.assign(own.begin(), own.end());
    summed =
        executor.submit([&] { sums.add(copy.view(), contexts.data()); }, Executor::Place::first);
  }
  if (summed.valid()) executor.wait(summed);
  return sums;
}

const model::Batch& Selector::split_into_branches(const model::Batch& samples) {
  branches_.clear();
  sampled_locations_.clear();
  for (std::uint32_t sample = 0; sample < samples.count; ++sample) {
    for (const auto& branch : samples.details.branches_of(sample)) {
      const std::uint32_t row = branches_.add_copy(samples, sample, {&branch, 1});
      branches_.location[row] = LocationId(branch.to);
      branches_.ip[row] = branch.to_ip;
      branches_.period[row] = 1;
      branches_.details.weight[row] = std::max<std::uint64_t>(cycles_of(branch), 1);
      sampled_locations_.push_back(samples.location[sample]);
    }
  }
  return branches_;
}

std::span<const std::uint32_t> Selector::marked_events(const model::Batch& batch) {
  const auto events = std::span(batch.event).first(batch.count);
  // As in perf, a filter on code is about where the sample was taken, not about its branches.
  const bool asks_code = selection_.branches && filter_.rejects_code();
  if (!filter_.rejects_threads() && !asks_code && !parent_key_ && batch.is_rejected.empty())
    return events;
  events_.assign(events.begin(), events.end());
  accepted_threads_.resize(recording_.catalog().threads.size());
  const auto parents =
      parent_key_ ? (*parent_key_)[0].values_for({numbers_of(batch.stack.data()), batch.count})
                  : std::vector<std::uint64_t>(batch.count, 1);
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    auto& is_accepted = accepted_threads_[batch.thread[row]];
    if (!is_accepted) is_accepted = filter_.accepts_thread(batch.thread[row]);
    if (!*is_accepted || batch.rejects(row) || parents[row] == 0 ||
        (asks_code && !filter_.accepts_code(sampled_locations_[row]))) {
      events_[row] |= rejected_mark;
    }
  }
  return events_;
}

bool Selector::has_wanted_name(LocationId location) {
  if (selection_.symbol_part.empty()) return true;
  const auto& symbol = recording_.names().symbol(recording_.names().symbol_of(location));
  return !symbol.is_unknown && symbol.name.find(selection_.symbol_part) != std::string_view::npos;
}

bool Selector::mark(StackSum& key) {
  auto& names = recording_.names();
  const LocationId location(key.location);
  if (selection_.hides_unresolved && names.symbol(names.symbol_of(location)).is_unknown)
    return false;
  if (!(selection_.branches ? has_wanted_name(location) : accepts_code(location)))
    key.event |= rejected_code_mark;
  if (!marks_modes_) return true;
  const std::uint32_t mode = recording_.catalog().locations[location].mode;
  if (mode <= PERFHOST_MODE_GUEST_USER) key.event |= mode << mode_mark_shift;
  return true;
}

}  // namespace perfhost::grouping
