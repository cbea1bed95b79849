#pragma once

#include <perfhost/command.hpp>

#include "access_options.hpp"
#include "frontend/options/report_options.hpp"

namespace perfhost::mem {

class MemReport {
 public:
  static constexpr auto takes_options_of = frontend::ReportRequest::plugin_options;
  static constexpr auto examples = "perfhost mem report -s mem,symbol_daddr";

  void declare(Options& options);
  int run(const Invocation& invocation);

 private:
  void list_samples(const Host& host);

  frontend::ReportRequest request_;
  AccessOptions accesses_;
  bool lists_samples_ = false;
  std::optional<std::string> separator_;
  std::vector<std::string> given_;  // Of report's options.
};

}  // namespace perfhost::mem
