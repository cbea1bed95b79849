#pragma once

#include <perfhost/command.hpp>

#include "access_options.hpp"
#include "frontend/options/record_options.hpp"

namespace perfhost::mem {

class MemRecord {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto examples = "perfhost mem record -t load -- ./server";

  void declare(Options& options);
  int run(const Invocation& invocation);

 private:
  frontend::RecordRequest request_;
  AccessOptions accesses_;
  std::vector<std::string> events_;
  std::optional<std::uint16_t> least_latency_;
  bool all_user_ = false;
  bool all_kernel_ = false;
};

}  // namespace perfhost::mem
