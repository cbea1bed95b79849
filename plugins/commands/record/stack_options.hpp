#pragma once

#include <perfhost/options.hpp>

#include "capture/sampling_plan.hpp"

namespace perfhost {

// -g and --call-graph, with the settings that say what they leave open.
class StackOptions {
 public:
  void declare(Options& options);
  capture::CallGraph resolve(const Host& host) const;

 private:
  bool is_wanted_ = false;
  std::string mode_;  // As --call-graph gave it.
};

}  // namespace perfhost
