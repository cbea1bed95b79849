#pragma once

#include <set>

#include "engine/model/names.hpp"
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

// Turns an address of a task or of the kernel into a location, by the mappings of the moment.
class AddressLocator {
 public:
  AddressLocator(Catalog& catalog, ProcessHistory& history, Names& names)
      : catalog_(catalog), history_(history), names_(names) {}

  std::unique_ptr<GuestSpaces> guests;

  void prefetch(std::uint64_t address) const { __builtin_prefetch(&cache_[slot_of(address)]); }

  [[gnu::always_inline]] LocationId locate(const Task& task, std::uint8_t mode,
                                           std::uint64_t address, bool is_return) {
    const std::uint32_t version =
        mode == PERFHOST_MODE_KERNEL ? history_.kernel_version() : task.process->version;
    const std::uint32_t tag = version << 4 | mode << 1 | (is_return ? 1 : 0);
    auto& cached = cache_[slot_of(address)];
    if (cached.address != address || cached.tag != tag) [[unlikely]] {
      // A tag does not tell one guest from another, so theirs are never found again.
      cached = {address, is_guest_mode(mode) ? no_id : tag,
                locate_uncached(task, {address, unknown_file, mode, is_return})};
    }
    return cached.location;
  }

  // Neither the ends of a branch nor the address of data say whose they are.
  LocationId locate_anywhere(const Task& task, std::uint64_t address);
  // The same, and it also knows the variables that no mapping of their file covers.
  LocationId locate_data(const Task& task, std::uint64_t address);
  // For either, in a sample of a guest.
  LocationId locate_in_guest(const Task& task, std::uint64_t address);

  // As locate_data, at any time if the history keeps the past.
  LocationId locate_at(ThreadId thread, std::uint64_t time, std::uint64_t address);

 private:
  static constexpr int cache_bits = 15;

  struct Cached {
    std::uint64_t address = 0;
    std::uint32_t tag = no_id;
    LocationId location;
  };

  static std::size_t slot_of(std::uint64_t address) {
    return address * golden_ratio >> (64 - cache_bits);
  }
  LocationId locate_uncached(const Task& task, Location location);

  Catalog& catalog_;
  ProcessHistory& history_;
  Names& names_;
  std::set<std::int32_t> guest_runners_;
  std::vector<Cached> cache_ = std::vector<Cached>(1 << cache_bits);
};

}  // namespace perfhost::model
