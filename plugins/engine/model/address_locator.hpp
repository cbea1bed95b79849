#pragma once

#include "engine/model/catalog_draft.hpp"
#include "engine/model/process_history.hpp"

namespace perfhost::model {

// What is mapped in the guests of a hypervisor. A guest goes by the process that runs it.
class GuestSpaces {
 public:
  virtual ~GuestSpaces() = default;

  virtual const Mapping* find(std::int32_t pid, std::uint8_t mode, std::uint64_t address) = 0;
};

constexpr bool is_guest_mode(std::uint8_t mode) {
  return mode == PERFHOST_MODE_GUEST_KERNEL || mode == PERFHOST_MODE_GUEST_USER;
}

// What gives addresses their meaning to one thread at one moment.
struct Spaces {
  const Process* process = nullptr;
  const KernelSpace* kernel = nullptr;
  std::int32_t pid = -1;
  GuestSpaces* guests = nullptr;  // Looking there may add files, so no other thread may be at work.

  bool operator==(const Spaces&) const = default;
};

// Turns addresses into locations, for one thread. New ones go into a draft.
class AddressLocator {
 public:
  explicit AddressLocator(const Catalog& catalog) : catalog_(catalog) {}

  void write_to(CatalogDraft& draft) { draft_ = &draft; }
  CatalogDraft& draft() const { return *draft_; }

  void prefetch(std::uint64_t address) const { __builtin_prefetch(&cache_[slot_of(address)]); }

  [[gnu::always_inline]] LocationId locate(const Spaces& spaces, std::uint8_t mode,
                                           std::uint64_t address, bool is_return) {
    const Query query{&spaces, address, mode, is_return};
    const LocationId known = find_cached(query);
    return known != no_id ? known : intern(query, find_place(query));
  }

  // The same for many, whose trips to memory then overlap.
  struct Query {
    const Spaces* spaces;
    std::uint64_t address;
    std::uint8_t mode;
    bool is_return;
    LocationId answer = {};
  };
  void locate_all(std::span<Query> queries);

  // Neither the ends of a branch nor the address of data say whose they are.
  LocationId locate_anywhere(const Spaces& spaces, std::uint64_t address);
  // The same, and it also knows the variables that no mapping of their file covers.
  LocationId locate_data(const Spaces& spaces, std::uint64_t address);
  // For either, in a sample of a guest.
  LocationId locate_in_guest(const Spaces& spaces, std::uint64_t address);

 private:
  static constexpr int cache_bits = 15;

  struct Cached {
    std::uint64_t address = 0;
    std::uint32_t tag = no_id;
    LocationId location;
  };

  struct Place {
    Location location;
    std::uint64_t mapped_size = 0;
  };

  static std::size_t slot_of(std::uint64_t address) {
    return address * golden_ratio >> (64 - cache_bits);
  }
  static std::uint32_t tag_of(const Query& query) {
    const auto& spaces = *query.spaces;
    const std::uint32_t version =
        query.mode == PERFHOST_MODE_KERNEL ? spaces.kernel->version : spaces.process->version;
    return version << 4 | query.mode << 1 | (query.is_return ? 1 : 0);
  }
  LocationId find_cached(const Query& query) const {
    const auto& cached = cache_[slot_of(query.address)];
    return cached.address == query.address && cached.tag == tag_of(query) ? cached.location
                                                                          : LocationId::none();
  }
  static Place find_place(const Query& query);
  LocationId intern(const Query& query, const Place& place);

  const Catalog& catalog_;
  CatalogDraft* draft_ = nullptr;
  std::vector<Cached> cache_ = std::vector<Cached>(1 << cache_bits);
  std::vector<std::pair<Query*, Place>> missed_;
};

}  // namespace perfhost::model
