#pragma once

#include <cstdio>

#include "call.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::trace {

struct LineStyle {
  bool whole_times = false;
  bool with_names = true;
  bool kernel_frames = false;  // Under system calls, where they are always the same.
  std::uint32_t most_frames = UINT32_MAX;
};

// Lays out lines as perf does.
class CallPrinter {
 public:
  CallPrinter(query::Recording& recording, const LineStyle& style, std::FILE* file)
      : recording_(recording), style_(style), file_(file) {}

  void note_time(std::uint64_t time) { first_time_ = first_time_.value_or(time); }
  void print(const Call& call);
  void print_event(const Moment& moment, std::string_view name, std::string_view payload);
  void print_text(std::string_view text) { text_ += text; }
  void flush();

 private:
  void start_line(const Moment& moment, std::optional<std::uint64_t> duration);
  void append_stack(StackId stack, bool with_kernel);
  const std::vector<std::string>& frames_at(LocationId location);

  query::Recording& recording_;
  LineStyle style_;
  std::FILE* file_;
  std::optional<std::uint64_t> first_time_;
  std::string text_;
  boost::unordered_flat_map<LocationId, std::vector<std::string>> frames_;
};

}  // namespace perfhost::trace
