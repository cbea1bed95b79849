#pragma once

#include "engine/query/browsing/focus.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::browsing {

// Answers for one recording what a Focus lets pass.
class FocusFilter {
 public:
  FocusFilter(Focus focus, query::Recording& recording);

  bool hides(LocationId location) const;

  // Threads choose samples, and so does a function: those that it is on the stack for.
  bool accepts_thread(ThreadId thread) const;
  bool accepts_stack(LocationId leaf, StackId stack);

  // A file and a search choose rows, as --dsos does.
  bool accepts_code(LocationId location);

 private:
  bool is_in_function(LocationId location);

  Focus focus_;
  query::Recording& recording_;
  const Subject* threads_;
  const Subject* file_;
  const Subject* function_;
  std::vector<std::optional<bool>> accepted_symbols_;
  std::vector<std::optional<bool>> locations_in_function_;
  std::vector<bool> stacks_with_function_;
};

}  // namespace perfhost::browsing
