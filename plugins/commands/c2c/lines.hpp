#pragma once

#include "accesses.hpp"

namespace perfhost::c2c {

// Some accesses, and their sums.
struct Group {
  std::vector<const Access*> accesses;
  Counts counts;

  void add(const Access& access) {
    accesses.push_back(&access);
    counts.add(access.outcome);
  }
  const Access& first() const { return *accesses.front(); }

  template <typename Function>
  auto distinct(const Function& value_of) const {
    std::set<std::decay_t<std::invoke_result_t<Function, const Access&>>> values;
    for (const auto* access : accesses) values.insert(std::invoke(value_of, *access));
    return values;
  }
};

struct LineChoice {
  std::uint64_t size = 64;       // A power of two.
  Outcome contended = any_hitm;  // What lines are ranked by.
  bool shows_all = false;
};

// The most contended first. Memory that processes share is one line, wherever each has mapped it.
std::vector<Group> find_lines(const Accesses& accesses, const Profile& profile,
                              const LineChoice& choice);

// What tells the rows of a line apart, beside the offset.
struct Coalescing {
  bool pid = false;
  bool tid = false;
  bool cpu = false;
  bool instruction = true;
  bool symbol = true;
  bool file = true;

  static Coalescing parse(std::string_view list);
};

// By offset. Unless all are wanted, those that only read their own cache are left out.
std::vector<Group> split_line(const Group& line, const Profile& profile, const LineChoice& choice,
                              const Coalescing& coalescing);

}  // namespace perfhost::c2c
