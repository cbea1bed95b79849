#pragma once

#include <perfhost/command.hpp>

#include "capture_options.hpp"

namespace perfhost::trace {

class TraceRecord {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto examples = "perfhost trace record ls\nperfhost trace -i perf.data -s";

  void declare(Options& options);
  int run(const Invocation& invocation);

 private:
  CallTable table_;
  CaptureOptions capture_;
  Selection selection_;
  bool is_quiet_ = false;
};

}  // namespace perfhost::trace
