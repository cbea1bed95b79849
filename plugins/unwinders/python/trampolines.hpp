#pragma once

#include <map>
#include <mutex>
#include <perfhost/unwinder.hpp>

namespace perfhost::python {

// With -X perf, CPython calls its loop through a copy of a few instructions for each function,
// which a perf map names. This steps through those, and folds them so that no function shows twice.
class Trampolines {
 public:
  Step step(const UnwindFrame& frame);

  struct Form;

 private:
  const Form* form_of_caller(const UnwindFrame& frame);  // Null for any other code.

  std::mutex mutex_;
  // By the start of the interpreter, and by page. It holds for forks, and after the process's end.
  std::map<std::pair<std::uint64_t, std::uint64_t>, const Form*> forms_;
};

}  // namespace perfhost::python
