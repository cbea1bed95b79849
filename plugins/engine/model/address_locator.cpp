#include "engine/model/address_locator.hpp"

namespace perfhost::model {
namespace {

// Addresses further than this from the kernel's code are not worth reading its symbols for.
constexpr std::uint64_t largest_kernel = 1 << 30;

// The variables that start as zeros lie in nameless memory after their file's last mapping, and the
// kernel's lie after its code.
const Mapping* possible_owner(const AddressSpace& space, std::uint64_t address, bool in_kernel) {
  const auto* below = space.last_from(address);
  if (below == nullptr) return nullptr;
  if (in_kernel) return address - below->start < largest_kernel ? below : nullptr;
  return address < below->end && below->may_be_generated ? space.find(below->start - 1) : nullptr;
}

// Code may run before it is written down, so what was written later is the second choice.
std::optional<Mapping> find_generated(const Process& process, std::uint64_t address) {
  for (const bool is_written : {true, false}) {
    bool is_in_doubt = false;
    for (const auto& jit : process.jits) {
      if (jit.table->may_have_placed(address, jit.epoch) != is_written) continue;
      if (jit.is_inherited && is_in_doubt) return std::nullopt;
      if (const auto own = jit.table->translate(address, jit.epoch))
        return Mapping{.bias = *own - address, .file = jit.file};
      is_in_doubt |= is_written;
    }
  }
  return std::nullopt;
}

}  // namespace

AddressLocator::Place AddressLocator::find_place(const Query& query) {
  const auto& spaces = *query.spaces;
  Location location{query.address, unknown_file, query.mode, query.is_return};
  const std::uint64_t address = location.instruction();
  const Mapping* mapping = nullptr;
  if (location.mode == PERFHOST_MODE_USER) mapping = spaces.process->find(address);
  if (location.mode == PERFHOST_MODE_KERNEL) mapping = spaces.kernel->find(address);
  if (is_guest_mode(location.mode) && spaces.guests != nullptr)
    mapping = spaces.guests->find(spaces.pid, location.mode, address);
  Mapping generated;
  if (location.mode == PERFHOST_MODE_USER && (mapping == nullptr || mapping->may_be_generated)) {
    if (const auto found = find_generated(*spaces.process, address)) {
      generated = *found;
      if (mapping != nullptr) generated.length = mapping->length;
      mapping = &generated;
    }
  }
  if (mapping == nullptr) return {location};
  location.file = mapping->file;
  location.address += mapping->bias;
  // A chain has an unwinder's frames among the kernel's addresses.
  if (symbols::NamedPlaces::is_made_up(location.address)) location.mode = PERFHOST_MODE_USER;
  return {location, mapping->length};
}

LocationId AddressLocator::intern(const Query& query, const Place& place) {
  const LocationId id = draft_->intern(place.location, place.mapped_size);
  // A tag does not tell one guest from another.
  if (!CatalogDraft::is_draft(id) && !is_guest_mode(query.mode))
    cache_[slot_of(query.address)] = {query.address, tag_of(query), id};
  return id;
}

void AddressLocator::locate_all(std::span<Query> queries) {
  missed_.clear();
  for (auto& query : queries) {
    query.answer = find_cached(query);
    if (query.answer != no_id) continue;
    catalog_.prefetch(missed_.emplace_back(&query, find_place(query)).second.location);
  }
  for (const auto& [query, place] : missed_) catalog_.prefetch_further(place.location);
  for (const auto& [query, place] : missed_) query->answer = intern(*query, place);
}

LocationId AddressLocator::locate_anywhere(const Spaces& spaces, std::uint64_t address) {
  const auto& kernel = spaces.kernel->image;
  const bool is_kernels = spaces.process->find(address) == nullptr &&
                          (address >> 63 != 0 || (address != 0 && kernel.find(address) != nullptr &&
                                                  kernel.find(0) == nullptr));
  return locate(spaces, is_kernels ? PERFHOST_MODE_KERNEL : PERFHOST_MODE_USER, address, false);
}

LocationId AddressLocator::locate_in_guest(const Spaces& spaces, std::uint64_t address) {
  return locate(spaces, address >> 63 != 0 ? PERFHOST_MODE_GUEST_KERNEL : PERFHOST_MODE_GUEST_USER,
                address, false);
}

LocationId AddressLocator::locate_data(const Spaces& spaces, std::uint64_t address) {
  const LocationId found = locate_anywhere(spaces, address);
  auto location = (*draft_)[found];
  if (address == 0 || catalog_.files[location.file].kind != PERFHOST_FILE_UNKNOWN) return found;
  const bool in_kernel = location.mode == PERFHOST_MODE_KERNEL;
  const auto* owner =
      possible_owner(in_kernel ? spaces.kernel->image : spaces.process->space, address, in_kernel);
  if (owner == nullptr || owner->may_be_generated) return found;
  location.file = owner->file;
  location.address = address + owner->bias;
  auto* binary = source_of_names(catalog_, location);
  return binary != nullptr && binary->function_at(location.address) ? draft_->intern(location, 0)
                                                                    : found;
}

}  // namespace perfhost::model
