#pragma once

#include "lines.hpp"
#include "support/units.hpp"

namespace perfhost::c2c {

// Such as "0-3,8". Negative numbers are unknown ones, and are left out.
std::string number_list(const std::set<std::int32_t>& numbers);

// The names of the data, the code and the places of some accesses.
class Labels {
 public:
  explicit Labels(const Profile& profile);

  // "counters+0x8", or empty.
  std::string variable(const Access& access) const;
  // The variables that a line holds, or else its mapping.
  std::string contents(const Group& line) const;

  std::string function(const Access& access) const;
  std::string_view file(const Access& access) const;
  std::string source_line(const Access& access) const;

  bool knows_memory_nodes() const { return !memory_.empty(); }
  std::string memory_nodes(const Group& group) const;
  // With detail 1, each node's number of CPUs and its shares. With 2, its CPUs.
  std::string cpu_nodes(const Group& group, int detail, Outcome contended) const;

 private:
  Profile profile_;
  std::vector<std::pair<Range, std::int32_t>> memory_;  // Physical addresses, with their node.
};

}  // namespace perfhost::c2c
