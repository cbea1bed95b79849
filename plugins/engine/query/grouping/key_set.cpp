#include "engine/query/grouping/key_set.hpp"

#include <algorithm>

namespace perfhost::grouping {

KeySet::KeySet(const std::vector<KeyProvider>& providers, query::Recording& recording)
    : recording_(recording) {
  for (const auto& provider : providers) {
    const auto kind = keys_.emplace_back(provider, recording).depends_on();
    const std::size_t index = keys_.size() - 1;
    if (provider.event) {
      if (kind != PERFHOST_DEPENDS_ON_SAMPLE)
        throw Error("sort key '" + provider.name + "': a family must depend on the sample");
      member_keys_[*provider.event].push_back(index);
    } else if (kind == PERFHOST_DEPENDS_ON_THREAD) {
      context_keys_.insert(context_keys_.begin(), index);
    } else {
      const bool is_on_code = kind == PERFHOST_DEPENDS_ON_LOCATION ||
                              kind == PERFHOST_DEPENDS_ON_SYMBOL ||
                              kind == PERFHOST_DEPENDS_ON_FILE;
      (is_on_code ? place_keys_ : context_keys_).push_back(index);
    }
  }
}

std::size_t KeySet::index_of(const KeyProvider& provider) const {
  return static_cast<std::size_t>(std::ranges::find(keys_, provider, &SortKey::provider) -
                                  keys_.begin());
}

void KeySet::allow_sums() {
  std::vector<SortKey*> on_samples;
  for (auto& key : keys_) {
    if (key.depends_on() == PERFHOST_DEPENDS_ON_SAMPLE) on_samples.push_back(&key);
  }
  if (!std::ranges::all_of(on_samples, &SortKey::is_concurrent)) return;
  if (on_samples.empty()) return recording_.allow_sums();
  recording_.allow_sums([on_samples](const model::Batch& batch,
                                     std::span<std::uint64_t> distinctions) {
    for (auto* key : on_samples) {
      std::ranges::transform(distinctions, key->values_of_samples(batch.view()),
                             distinctions.begin(), [](std::uint64_t digest, std::uint64_t value) {
                               return digest_with(digest_with(digest, 1), value);
                             });
    }
  });
}

void KeySet::extend(std::span<TupleId> tuples, const std::vector<std::uint64_t>& values) {
  for (std::size_t index = 0; index < tuples.size(); ++index) {
    tuples[index] = tuples_.extend(tuples[index], values[index]);
  }
}

void KeySet::add_new_threads(const model::Batch& batch) {
  thread_tuples_.resize(recording_.catalog().threads.size(), no_id);
  std::vector<ThreadId> fresh;
  for (const auto thread : std::span(batch.thread).first(batch.count)) {
    if (thread_tuples_[thread] != no_id) continue;
    thread_tuples_[thread] = Tuples::empty;
    fresh.push_back(thread);
  }
  if (fresh.empty()) return;
  std::vector<TupleId> tuples(fresh.size(), Tuples::empty);
  for (const std::size_t key : context_keys_) {
    if (keys_[key].depends_on() == PERFHOST_DEPENDS_ON_THREAD) {
      extend(tuples, keys_[key].values_for({numbers_of(fresh.data()), fresh.size()}));
    }
  }
  for (std::size_t index = 0; index < fresh.size(); ++index) {
    thread_tuples_[fresh[index]] = tuples[index];
  }
}

// A recording may have thousands of members, so a sample pays only for those of its event.
std::vector<std::uint64_t> KeySet::member_tuples(const model::Batch& batch) {
  std::map<std::uint32_t, std::vector<std::uint32_t>> rows_by_event;
  for (std::uint32_t row = 0; row < batch.count; ++row)
    rows_by_event[batch.event[row]].push_back(row);
  std::vector<std::uint64_t> result(batch.count, Tuples::empty);
  for (const auto& [event, rows] : rows_by_event) {
    const auto members = member_keys_.find(event);
    if (members == member_keys_.end()) continue;
    const auto add = [&](std::uint32_t row, std::uint64_t value) {
      result[row] = tuples_.extend(static_cast<TupleId>(result[row]), value);
    };
    for (const std::size_t key : members->second) {
      const auto values = keys_[key].values_of_samples(batch.view());
      for (const std::uint32_t row : rows) add(row, values[row]);
    }
    for (const std::uint32_t row : rows) add(row, event);
  }
  return result;
}

std::span<const TupleId> KeySet::contexts_of(const model::Batch& batch) {
  add_new_threads(batch);
  contexts_.resize(batch.count);
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    contexts_[row] = thread_tuples_[batch.thread[row]];
  }
  for (const std::size_t key : context_keys_) {
    if (const auto kind = keys_[key].depends_on(); kind == PERFHOST_DEPENDS_ON_STACK) {
      extend(contexts_, keys_[key].values_for({numbers_of(batch.stack.data()), batch.count}));
    } else if (kind != PERFHOST_DEPENDS_ON_THREAD) {
      extend(contexts_, keys_[key].values_of_samples(batch.view()));
    }
  }
  if (!member_keys_.empty()) extend(contexts_, member_tuples(batch));
  return contexts_;
}

std::uint32_t KeySet::id_for(std::uint32_t dependency, LocationId location) {
  if (dependency == PERFHOST_DEPENDS_ON_SYMBOL) return recording_.names().symbol_of(location);
  if (dependency == PERFHOST_DEPENDS_ON_FILE) return recording_.catalog().locations[location].file;
  return location;
}

std::vector<TupleId> KeySet::places_of(std::span<const LocationId> locations) {
  std::vector<TupleId> places(locations.size(), Tuples::empty);
  for (const std::size_t key : place_keys_) {
    const auto kind = keys_[key].depends_on();
    std::vector<std::uint32_t> ids;
    ids.reserve(locations.size());
    for (const LocationId location : locations) ids.push_back(id_for(kind, location));
    extend(places, keys_[key].values_for(ids));
  }
  return places;
}

std::vector<std::uint64_t> KeySet::values_of(std::size_t key, const model::Batch& batch) {
  const auto kind = keys_[key].depends_on();
  if (kind == PERFHOST_DEPENDS_ON_SAMPLE) return keys_[key].values_of_samples(batch.view());
  if (kind == PERFHOST_DEPENDS_ON_THREAD)
    return keys_[key].values_for({numbers_of(batch.thread.data()), batch.count});
  if (kind == PERFHOST_DEPENDS_ON_STACK)
    return keys_[key].values_for({numbers_of(batch.stack.data()), batch.count});
  std::vector<std::uint32_t> ids(batch.count);
  for (std::uint32_t row = 0; row < batch.count; ++row)
    ids[row] = id_for(kind, batch.location[row]);
  return keys_[key].values_for(ids);
}

std::uint64_t KeySet::value(std::size_t key, TupleId context, TupleId place) const {
  const auto later_in = [key](const std::vector<std::size_t>& keys) {
    return static_cast<std::size_t>(keys.end() - std::ranges::find(keys, key)) - 1;
  };
  if (const auto event = keys_[key].provider().event) {
    const auto own = static_cast<TupleId>(tuples_.value_from_end(context, 0));
    if (own == Tuples::empty || tuples_.value_from_end(own, 0) != *event) return 0;
    return tuples_.value_from_end(own, later_in(member_keys_.at(*event)) + 1);
  }
  if (std::ranges::count(place_keys_, key) != 0)
    return tuples_.value_from_end(place, later_in(place_keys_));
  return tuples_.value_from_end(context, later_in(context_keys_) + (member_keys_.empty() ? 0 : 1));
}

}  // namespace perfhost::grouping
