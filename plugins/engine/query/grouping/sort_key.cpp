#include "engine/query/grouping/sort_key.hpp"

#include "engine/query/recording.hpp"

namespace perfhost::grouping {

SortKey::SortKey(KeyProvider provider, query::Recording& recording)
    : provider_(std::move(provider)), recording_(recording) {
  const auto& host = recording.host();
  const auto* profile = recording.profile();
  const auto& table = provider_.table;
  if (table.depends_on < PERFHOST_DEPENDS_ON_SAMPLE ||
      table.depends_on > PERFHOST_DEPENDS_ON_BRANCH) {
    provider_.fail("it does not say what it depends on");
  }
  if (table.column_type > PERFHOST_COLUMN_SIGNED) {
    provider_.fail("its column is neither text nor integers");
  }
  if (table.compute == nullptr ||
      (table.describe == nullptr && table.column_type == PERFHOST_COLUMN_TEXT)) {
    provider_.fail("it lacks a required function");
  }
  if (table.list_members != nullptr) {
    const perfhost_key_member member{sizeof(member), provider_.event.value_or(0), table.column_type,
                                     borrow(name()), borrow(heading())};
    provider_.call(&perfhost_sort_key::create_member, host.get(), profile, &member, &state_);
  } else if (table.create != nullptr) {
    provider_.call(&perfhost_sort_key::create, host.get(), profile, &state_);
  }
}

SortKey::~SortKey() {
  if (provider_.table.destroy != nullptr) provider_.table.destroy(state_);
}

std::vector<std::uint64_t> SortKey::compute(const perfhost_key_input& input) {
  std::vector<std::uint64_t> values(input.count);
  if (input.count != 0) provider_.call(&perfhost_sort_key::compute, state_, &input, values.data());
  return values;
}

std::vector<std::uint64_t> SortKey::values_of_samples(const perfhost_samples& samples) {
  return compute({sizeof(perfhost_key_input), samples.count, nullptr, &samples});
}

void SortKey::learn(std::span<const std::uint32_t> ids) {
  const auto values = compute(
      {sizeof(perfhost_key_input), static_cast<std::uint32_t>(ids.size()), ids.data(), nullptr});
  for (std::size_t index = 0; index < ids.size(); ++index)
    known_values_[ids[index]] = values[index];
}

void SortKey::learn_on_all_threads(std::span<const std::uint32_t> ids) {
  if (ids.empty()) return;
  recording_.names().name_all();
  if (depends_on() != PERFHOST_DEPENDS_ON_LOCATION) {
    return recording_.source().executor().for_each_range(
        ids.size(), 4096,
        [&](std::size_t first, std::size_t end) { learn(ids.subspan(first, end - first)); });
  }
  const std::vector<LocationId> locations(ids.begin(), ids.end());
  recording_.names().for_each_neighbourhood(locations, [&](std::span<const std::uint32_t> indexes) {
    std::vector<std::uint32_t> near(indexes.size());
    std::ranges::transform(indexes, near.begin(), [&](std::uint32_t index) { return ids[index]; });
    learn(near);
  });
}

std::vector<std::uint64_t> SortKey::values_for(std::span<const std::uint32_t> ids) {
  std::vector<std::uint32_t> fresh;
  for (const std::uint32_t id : ids) {
    if (id >= is_known_.size()) is_known_.resize(2 * std::size_t{id} + 1);
    if (!is_known_[id]) fresh.push_back(id);
    is_known_[id] = true;
  }
  known_values_.resize(is_known_.size());
  if (is_concurrent() && depends_on() != PERFHOST_DEPENDS_ON_THREAD &&
      depends_on() != PERFHOST_DEPENDS_ON_FILE) {
    learn_on_all_threads(fresh);
  } else {
    learn(fresh);
  }
  std::vector<std::uint64_t> values;
  values.reserve(ids.size());
  for (const std::uint32_t id : ids) values.push_back(known_values_[id]);
  return values;
}

SortKey::Text SortKey::describe(std::uint64_t value) {
  auto result = sized<perfhost_key_text>();
  if (provider_.table.describe != nullptr) {
    provider_.call(&perfhost_sort_key::describe, state_, value, &result);
  }
  return {view(result.text), view(result.label)};
}

std::string_view SortKey::ending_of(std::uint64_t value, std::string_view text) const {
  const auto& names = recording_.names();
  if (depends_on() != PERFHOST_DEPENDS_ON_SYMBOL || value >= names.symbol_count()) return {};
  const auto id = static_cast<SymbolId>(value);
  const auto ending = names.ending_of(id);
  return !ending.empty() && text == names.symbol(id).name ? ending : "";
}

}  // namespace perfhost::grouping
