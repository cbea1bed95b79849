#pragma once

#include <cstdio>

#include "call.hpp"
#include "engine/query/recording.hpp"
#include "event_text.hpp"
#include "system/machine.hpp"

namespace perfhost::trace {

struct LineStyle {
  bool whole_times = false;
  bool with_names = true;
  bool kernel_frames = false;  // Under system calls, where they are always the same.
  std::uint32_t most_frames = UINT32_MAX;
  std::uint32_t least_frames = 0;  // A line with fewer is left out.
  std::optional<EventForm> event_form;
};

struct Fault {
  Moment moment;
  bool is_major = false;
  LocationId code;
  std::uint64_t address = 0;
  LocationId place;  // Of that address.
};

// Lays out lines as perf does.
class CallPrinter {
 public:
  CallPrinter(query::Recording& recording, const LineStyle& style, std::FILE* file)
      : recording_(recording), style_(style), file_(file), enums_(recording.host()) {}

  void note_time(std::uint64_t time) { first_time_ = first_time_.value_or(time); }
  // These three tell whether there is a line.
  bool print(const Call& call);
  bool print(const Fault& fault);
  bool print(const Moment& moment, const tracepoints::Tracepoint& tracepoint,
             std::string_view payload);
  void print_sample(const Moment& moment, std::string_view event, std::int32_t cpu);
  void print_text(std::string_view text) { text_ += text; }
  void flush();

 private:
  void start_line(const Moment& moment, std::optional<std::uint64_t> duration);
  bool is_deep_enough(StackId stack, bool with_kernel);
  std::string place_text(const Fault& fault);
  void append_stack(StackId stack, bool with_kernel);
  const std::vector<std::string>& frames_at(LocationId location);

  query::Recording& recording_;
  LineStyle style_;
  std::FILE* file_;
  KernelEnums enums_;
  bool is_of_this_kernel_ = recording_.description().release == kernel::Machine().release();
  std::optional<std::uint64_t> first_time_;
  std::string text_;
  boost::unordered_flat_map<LocationId, std::vector<std::string>> frames_;
};

}  // namespace perfhost::trace
