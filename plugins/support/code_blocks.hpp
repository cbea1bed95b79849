// The cycles of blocks: straight runs of code, from the target of one taken branch to the next.
#pragma once

#include <map>
#include <perfhost/profile.hpp>
#include <set>
#include <string>
#include <vector>

namespace perfhost {

// All the runs that ended in one branch.
struct CodeBlock {
  Location start;  // The earliest that any had.
  Location end;
  std::uint64_t runs = 0;
  std::uint64_t cycles = 0;
  std::map<std::uint16_t, std::uint64_t> runs_by_cycles = {};

  double mean() const { return static_cast<double>(cycles) / static_cast<double>(runs); }
};

class BlockSums {
 public:
  void add(const Samples& samples);

  // By event. Empty if no branch had its cycles.
  std::map<std::uint32_t, std::vector<CodeBlock>> blocks(const Profile& profile) const;

 private:
  struct Runs {
    std::set<std::uint32_t> starts;
    std::map<std::uint16_t, std::uint64_t> by_cycles;
  };

  std::map<std::pair<std::uint32_t, std::uint32_t>, Runs> runs_;  // By event and last location.
};

// Its source line, or else its offset in its function, or else its address.
std::string describe_place(const Profile& profile, const Location& location);

// Such as "[div.c:39 -> div.c:42]".
std::string describe_range(const Profile& profile, const CodeBlock& block);

// The function's name, or else where it starts.
std::string function_name_of(const Profile& profile, const CodeBlock& block);

}  // namespace perfhost
