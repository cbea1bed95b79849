#pragma once

#include <perfhost/sort_key.h>

#include <perfhost/host.hpp>
#include <span>
#include <vector>

namespace perfhost::query {
class Recording;
}

namespace perfhost::grouping {

// A provider's key, or one member of its family.
struct KeyProvider : Loaded<perfhost_sort_key> {
  KeyProvider(Loaded loaded)
      : Loaded(std::move(loaded)), heading(table.heading != nullptr ? table.heading : name) {}

  bool operator==(const KeyProvider& other) const {
    return name == other.name && event == other.event;
  }

  std::string heading;
  std::optional<std::uint32_t> event;  // A member's.
};

// A sort key plugin at work on one recording.
class SortKey {
 public:
  // They live until the key is next called on that thread.
  struct Text {
    std::string_view text;
    std::string_view label;
  };

  SortKey(KeyProvider provider, query::Recording& recording);
  SortKey(const SortKey&) = delete;
  SortKey& operator=(const SortKey&) = delete;
  ~SortKey();

  const std::string& name() const { return provider_.name; }
  const KeyProvider& provider() const { return provider_; }
  const std::string& heading() const { return provider_.heading; }
  std::uint32_t depends_on() const { return provider_.table.depends_on; }
  std::uint32_t column_type() const { return provider_.table.column_type; }
  bool is_summed() const { return (provider_.table.flags & PERFHOST_KEY_IS_SUMMED) != 0; }
  bool descends() const { return (provider_.table.flags & PERFHOST_KEY_DESCENDS) != 0; }

  bool is_concurrent() const { return (provider_.table.flags & PERFHOST_KEY_IS_CONCURRENT) != 0; }

  std::vector<std::uint64_t> values_of_samples(const perfhost_samples& samples);
  // The plugin is asked only about ids that it has not seen.
  std::vector<std::uint64_t> values_for(std::span<const std::uint32_t> ids);

  Text describe(std::uint64_t value);
  // What tells a function that has this text from its namesakes. Mostly empty.
  std::string_view ending_of(std::uint64_t value, std::string_view text) const;

 private:
  std::vector<std::uint64_t> compute(const perfhost_key_input& input);

  void learn(std::span<const std::uint32_t> ids);
  void learn_on_all_threads(std::span<const std::uint32_t> ids);

  KeyProvider provider_;
  query::Recording& recording_;
  void* state_ = nullptr;
  std::vector<std::uint64_t> known_values_;  // By id.
  std::vector<bool> is_known_;
};

}  // namespace perfhost::grouping
