#pragma once

#include <deque>
#include <map>
#include <perfhost/profile.hpp>
#include <string>
#include <tuple>

namespace perfhost::lock {

// Who can reach a lock's memory.
enum class Scope : std::uint8_t { kernel, process, processes };

struct Lock {
  Scope scope;
  std::int32_t pid;  // Of the first process that used it, as is the address.
  std::uint64_t address;
  std::string variable;  // Empty if it lies in none that has a name.
  std::uint64_t offset;  // In that.

  std::string name() const;
};

// Each lock once, wherever a process has mapped it.
class Locks {
 public:
  // The lock at an address, for a sample's thread and time.
  const Lock& find(const Profile& profile, const Sample& sample, std::uint64_t address,
                   Scope scope);

 private:
  using Key = std::tuple<std::int32_t, std::uint64_t, std::uint32_t>;  // Pid, address and location.

  std::deque<Lock> locks_;
  std::map<Key, const Lock*> by_key_;
};

}  // namespace perfhost::lock
