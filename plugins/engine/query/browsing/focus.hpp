#pragma once

#include <vector>

#include "engine/query/browsing/subject.hpp"

namespace perfhost::browsing {

// The part of a profile that the user is looking at.
struct Focus {
  std::vector<Subject> zooms;  // In the order made. One at most for threads, files and functions.
  std::string search;          // Part of a function's name.
  bool hides_kernel = false;   // These two leave samples out of the whole as well.
  bool hides_user = false;

  const Subject* zoom_like(Subject::Kind kind) const;
  void zoom_in(const Subject& subject);
  void zoom_out(Subject::Kind kind);
  // Undoes the search, or else the latest zoom. False if there is neither.
  bool widen();
  bool is_narrowed() const { return !zooms.empty() || !search.empty(); }
};

// Letter case counts only if the pattern has a capital.
bool matches_search(std::string_view text, std::string_view pattern);

}  // namespace perfhost::browsing
