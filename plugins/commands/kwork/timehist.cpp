#include "timehist.hpp"

#include <cmath>
#include <utility>

namespace perfhost::kwork {

void TimehistCommand::declare(Options& options) {
  request_.declare(options);
  options.flag("call-graph,g", shows_stacks_,
               "Show the stack at each start, if 'kwork record -g' took it");
  options.value("max-stack", most_frames_, "N", "The most frames to show (default: 5)");
}

std::string TimehistCommand::stack_text(const Profile& profile, std::uint32_t stack) const {
  std::string text;
  for (std::uint32_t shown = 0; stack != PERFHOST_NO_STACK && shown < most_frames_; ++shown) {
    const auto frame = profile.frame(stack);
    text.append(shown == 0 ? "" : " <- ")
        .append(profile.symbol(profile.location(frame.location).symbol).name);
    stack = frame.caller;
  }
  return text;
}

RowTable<Run> TimehistCommand::make_table(Analysis& analysis, std::span<const Run> runs) const {
  RowTable<Run> table("runs", runs);
  table.column("start_ns", "Start", &Run::start, seconds_text);
  table.column("end_ns", "End", &Run::end, seconds_text);
  table.column("runtime_ns", "Runtime", &Run::runtime, milliseconds_text);
  // Only a real number can be absent.
  table.column(
      "delay_ns", "Delay",
      [](const Run& run) {
        return run.raised ? static_cast<double>(run.start - *run.raised) : NAN;
      },
      [](double delay) {
        return std::isnan(delay) ? "-" : milliseconds_text(static_cast<std::uint64_t>(delay));
      });
  table.column("cpu", "CPU", &Run::cpu);
  add_work_columns(table, analysis.is_for_people());
  if (shows_stacks_) {
    table.column("stack", "Stack", [this, profile = analysis.profile()](const Run& run) {
      return stack_text(profile, run.stack);
    });
  }
  return table;
}

int TimehistCommand::run(const Invocation& invocation) const {
  Analysis analysis(invocation.host, request_);
  std::vector<Run> runs;
  bool is_first = true;
  // In parts, so that memory does not grow with the recording.
  const auto print_part = [&](bool has_more) {
    auto table = make_table(analysis, runs);
    auto part = *table.build().get();
    part.has_more = has_more ? 1 : 0;
    if (!std::exchange(is_first, false)) {
      part.continues_earlier = 1;
      part.facts = nullptr;
    }
    analysis.printer().print(Table(&part));
    runs.clear();
  };
  constexpr std::size_t rows_a_part = 1 << 14;
  analysis.read([&](const Run& run) {
    if (runs.size() == rows_a_part) print_part(true);
    runs.push_back(run);
  });
  print_part(false);
  analysis.printer().finish();
  return 0;
}

}  // namespace perfhost::kwork
