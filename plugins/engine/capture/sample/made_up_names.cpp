#include "engine/capture/sample/made_up_names.hpp"

#include <algorithm>
#include <utility>

#include "abi/records.hpp"
#include "engine/sources/records/added_frames.hpp"

namespace perfhost::capture {
namespace {

constexpr std::uint64_t slot_count = sources::made_up_end - sources::made_up_start;

std::string body_of(std::string_view name, std::uint64_t address) {
  return kernel::KernelSymbolRecord{address, 1, false, name}.body(PERF_RECORD_KSYMBOL_TYPE_OOL);
}

}  // namespace

std::uint64_t MadeUpNames::address_of(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = addresses_.find(name); known != addresses_.end()) return known->second;
  if (taken_.size() >= sources::most_made_up_names && !name.starts_with("[cut: ")) return 0;
  // By its name, so that it is the same for any thread, and in a recording that this is added to.
  std::uint64_t slot = std::hash<std::string>()(name) % slot_count;
  while (!taken_.insert(slot).second) slot = (slot + 1) % slot_count;
  const std::uint64_t address = addresses_[name] = sources::made_up_start + slot;
  new_.push_back(body_of(name, address));
  has_new_ = true;
  return address;
}

void MadeUpNames::copy_from(const MadeUpNames& other,
                            const boost::unordered_flat_set<std::uint64_t>& wanted) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, address] : other.addresses_) {
    if (wanted.contains(address) && taken_.insert(address - sources::made_up_start).second)
      addresses_.emplace(name, address);
  }
}

std::vector<std::string> MadeUpNames::all() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> bodies;
  bodies.reserve(addresses_.size());
  for (const auto& [name, address] : addresses_) bodies.push_back(body_of(name, address));
  return bodies;
}

std::vector<std::string> MadeUpNames::take_new() {
  if (!has_new_) return {};
  const std::scoped_lock lock(mutex_);
  has_new_ = false;
  return std::exchange(new_, {});
}

}  // namespace perfhost::capture
