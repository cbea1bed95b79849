#pragma once

#include <perfhost/options.hpp>

#include "engine/capture/sample/sampling_plan.hpp"

namespace perfhost::frontend {

// -g and --call-graph, with the settings that say what they leave open.
class StackOptions {
 public:
  using ChainWords = std::function<void(std::string_view words)>;

  // With `show`, the mode may be followed by the words of report's -g, or left out before them.
  void declare(Options& options, const ChainWords& show = {});
  void choose(std::string mode) {
    is_wanted_ = true;
    mode_ = std::move(mode);
  }  // As --call-graph does.

  void want() { is_wanted_ = true; }  // As -g does.

  capture::CallGraph resolve(const Host& host,
                             std::string_view own_setting = "record.call-graph") const;

 private:
  bool is_wanted_ = false;
  std::string mode_;  // As --call-graph gave it.
};

}  // namespace perfhost::frontend
