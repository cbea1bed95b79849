// What is wrong with a profile, and what to do about it.
#pragma once

#include "profile/batch.hpp"

namespace perfhost::profile {

class Recording;

struct Flaw {
  std::string kind;  // "lost", "unnamed", "cut" or "no stacks".
  double percent;    // Of the samples.
  std::string description;
  std::string fix;
  bool is_notable;  // Worth a line after every command.

  std::string text() const { return description + ": " + fix; }
};

// How the unwinding of stack copies ended, where not at a root.
struct UnwindingFailures {
  std::uint64_t beyond_copy = 0;
  std::uint64_t without_rules = 0;
};

class Quality {
 public:
  void count(const Batch& batch);

  struct FileSamples {
    FileId file;
    std::uint64_t all = 0;
    std::uint64_t unnamed = 0;
  };
  // Every file that a sample or a stack is in, the most sampled first.
  std::vector<FileSamples> files(Recording& recording) const;

  // For a recording that has been read to its end.
  std::vector<Flaw> flaws(Recording& recording) const;

 private:
  void add_unnamed(Recording& recording, std::vector<Flaw>& flaws) const;
  void add_cut(Recording& recording, std::vector<Flaw>& flaws) const;
  double percent(std::uint64_t samples) const;

  std::uint64_t samples_ = 0;
  std::vector<std::uint64_t> by_location_;
  std::vector<std::uint32_t> by_stack_;
};

}  // namespace perfhost::profile
