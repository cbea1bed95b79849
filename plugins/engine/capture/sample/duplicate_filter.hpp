#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <string>

namespace perfhost::capture {

// A thread that starts while its process is being attached to is given counters of its own, since
// nothing tells whether it has inherited some. If it has, all that it does is sampled twice.
// This keeps the samples of whichever counter is heard from first.
class DuplicateFilter {
 public:
  // `slot` stands for an event on a CPU.
  void add_counter(std::uint64_t id, std::uint32_t slot) { (*slots_)[id] = slot; }
  bool is_on() const { return !slots_->empty(); }

  // From this offset on. The samples must start with an identifier, an address and a thread.
  void remove_duplicates(std::string& records, std::size_t start);

  // Of a thread that has ended, since its id may be used again.
  void forget(std::int32_t tid) { chosen_.erase(tid); }

 private:
  using Slots = boost::unordered_flat_map<std::uint64_t, std::uint32_t>;

  std::shared_ptr<Slots> slots_ = std::make_shared<Slots>();  // Copies share them.
  // By thread, and then by slot.
  boost::unordered_flat_map<std::int32_t, boost::unordered_flat_map<std::uint32_t, std::uint64_t>>
      chosen_;
};

}  // namespace perfhost::capture
