// Keys on the data that a sample accessed, and on where the CPU found it.
#include <optional>

#include "code_text.hpp"
#include "support/data_source_parts.hpp"

namespace {

using perfhost::KeyText;
using perfhost::Profile;
using perfhost::Sample;

template <std::string (*Part)(std::uint64_t)>
class SourceKey {
 public:
  explicit SourceKey(const Profile& /*profile*/) {}

  std::uint64_t value(const Sample& sample) {
    const auto [entry, is_new] = values_.try_emplace(sample.data_source);
    if (is_new) entry->second = texts_.value(Part(sample.data_source));
    return entry->second;
  }

  KeyText describe(std::uint64_t value) const { return {texts_.text(value), {}}; }

 private:
  perfhost::StringValues texts_;
  std::unordered_map<std::uint64_t, std::uint64_t> values_;  // By source.
};

// Samples outnumber their locations, so each location is looked at once.
class DataKey {
 public:
  explicit DataKey(const Profile& profile) : profile_(profile) {}

 protected:
  struct Place {
    std::uint32_t file;
    std::uint32_t mode;
    bool has_name;
  };

  Place place_at(std::uint32_t id) {
    if (id >= places_.size()) places_.resize(2 * std::size_t{id} + 1);
    auto& place = places_[id];
    if (place) return *place;
    const auto symbol = profile_.symbol(profile_.location(id).symbol);
    return place.emplace(Place{symbol.file, symbol.mode, !symbol.unknown});
  }

  // Without addresses there is no column of their locations, and 0 is an id like any other.
  std::optional<Place> place_of(const Sample& sample) {
    return sample.address != 0 ? std::optional(place_at(sample.address_location)) : std::nullopt;
  }

  Profile profile_;

 private:
  std::vector<std::optional<Place>> places_;  // By location.
};

class DataObjectKey : DataKey {
 public:
  using DataKey::DataKey;

  std::uint64_t value(const Sample& sample) {
    const auto place = place_of(sample);
    // perf looks for data only on the code's side of the kernel's boundary. Variables go further.
    if (!place || (!place->has_name && place->mode != place_at(sample.location).mode))
      return names_.value("[unknown]");
    const auto [entry, is_new] = values_.try_emplace(place->file);
    if (is_new) entry->second = names_.value(profile_.file(place->file).name);
    return entry->second;
  }

  KeyText describe(std::uint64_t value) const { return {names_.text(value), {}}; }

 private:
  perfhost::StringValues names_;
  std::unordered_map<std::uint32_t, std::uint64_t> values_;  // By file.
};

// A place in a variable is one row for all processes, wherever each has loaded it.
class DataSymbolKey : DataKey {
 public:
  using DataKey::DataKey;

  std::uint64_t value(const Sample& sample) {
    const auto place = place_of(sample);
    const bool has_name = place && place->has_name;
    const std::uint64_t identity = has_name ? sample.address_location : sample.address;
    const auto [entry, is_new] =
        (has_name ? by_location_ : by_address_).try_emplace(identity, accesses_.size());
    if (is_new) accesses_.push_back({identity, place_at(sample.location).mode, has_name});
    return entry->second;
  }

  // As in perf, the mark is for the privilege of the code and not of the data.
  KeyText describe(std::uint64_t value) const {
    const auto& [identity, mode, has_name] = accesses_.at(value);
    if (!has_name) return perfhost::keys::with_mode(mode, fmt::format("{:#018x}", identity));
    const auto location = profile_.location(static_cast<std::uint32_t>(identity));
    const auto symbol = profile_.symbol(location.symbol);
    return perfhost::keys::with_mode(
        mode, fmt::format("{}+{:#x}", symbol.name, location.address - symbol.start));
  }

 private:
  struct Access {
    std::uint64_t identity;  // The data's location if it has a name, or else its address.
    std::uint32_t mode;
    bool has_name;
  };

  std::vector<Access> accesses_;  // The first of each value.
  std::unordered_map<std::uint64_t, std::uint64_t> by_location_;
  std::unordered_map<std::uint64_t, std::uint64_t> by_address_;
};

namespace parts = perfhost::data_source;
using perfhost::sort_key;

}  // namespace

PERFHOST_PLUGIN(
    sort_key<SourceKey<parts::level>>("mem", "Memory access",
                                      "The cache or memory that had the data"),
    sort_key<SourceKey<parts::snoop>>("snoop", "Snoop", "What other CPUs' caches answered"),
    sort_key<SourceKey<parts::tlb>>("tlb", "TLB access", "Where the data's address was translated"),
    sort_key<SourceKey<parts::lock>>("locked", "Locked", "Whether the access was atomic"),
    sort_key<SourceKey<parts::block>>("blocked", "Blocked", "Why a load waited for a store"),
    sort_key<DataSymbolKey>("symbol_daddr", "Data Symbol",
                            "The place in a variable, or the address"),
    sort_key<DataObjectKey>("dso_daddr", "Data Object", "The file or mapping that holds the data"))
