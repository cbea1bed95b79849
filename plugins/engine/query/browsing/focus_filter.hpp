#pragma once

#include "engine/query/browsing/focus.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::browsing {

// Answers for one recording what a Focus lets pass.
class FocusFilter {
 public:
  FocusFilter(Focus focus, profile::Recording& recording);

  bool hides(profile::LocationId location) const;

  // Threads choose samples, and so does a function: those that it is on the stack for.
  bool accepts_thread(profile::ThreadId thread) const;
  bool accepts_stack(profile::LocationId leaf, profile::StackId stack);

  // A file and a search choose rows, as --dsos does.
  bool accepts_code(profile::LocationId location);

 private:
  bool is_in_function(profile::LocationId location);

  Focus focus_;
  profile::Recording& recording_;
  const Subject* threads_;
  const Subject* file_;
  const Subject* function_;
  std::vector<std::optional<bool>> accepted_symbols_;
  std::vector<std::optional<bool>> locations_in_function_;
  std::vector<bool> stacks_with_function_;
};

}  // namespace perfhost::browsing
