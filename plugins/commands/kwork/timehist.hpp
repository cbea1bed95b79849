// A row for each run.
#pragma once

#include <perfhost/command.hpp>

#include "analysis.hpp"

namespace perfhost::kwork {

class TimehistCommand {
 public:
  static constexpr auto examples = "perfhost kwork timehist -n NET_RX -C 0";

  void declare(Options& options);
  int run(const Invocation& invocation) const;

 private:
  std::string stack_text(const Profile& profile, std::uint32_t stack) const;
  RowTable<Run> make_table(Analysis& analysis, std::span<const Run> runs) const;

  Request request_;
  bool shows_stacks_ = false;
  std::uint32_t most_frames_ = 5;
};

}  // namespace perfhost::kwork
