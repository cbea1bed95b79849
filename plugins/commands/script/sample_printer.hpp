#pragma once

#include <map>

#include "fields.hpp"
#include "frame_text.hpp"
#include "line_buffer.hpp"
#include "short_text.hpp"

namespace perfhost::script {

struct SampleStyle {
  FieldChoice fields;
  bool hide_stacks = false;
  bool nanoseconds = false;
};

// Prints samples in perf script's layout.
class SamplePrinter {
 public:
  SamplePrinter(profile::Recording& recording, const SampleStyle& style)
      : recording_(recording), style_(style) {}

  void print(const profile::Batch& batch);
  void flush() { out_.flush(); }

 private:
  // Text that depends on the choice of fields alone, which most events share.
  struct SharedText {
    SharedText(profile::Recording& recording, Fields fields) : frames(recording, fields) {}

    FrameText frames;
    std::vector<ShortText> threads;
  };

  struct EventStyle {
    Fields fields;
    bool shows_thread = false;
    bool shows_stacks = false;
    std::string name;
    SharedText* text = nullptr;
    LastText period_and_name;
  };

  EventStyle& style_of(std::uint32_t event_id);
  EventStyle make_style(const perfdata::Event& recorded);
  const ShortText& thread_text(const EventStyle& style, profile::ThreadId thread);
  static std::string describe_thread(const EventStyle& style, const profile::Thread& thread);
  char* put_time(char* out, std::uint64_t nanoseconds);
  void print_head(EventStyle& style, const profile::Batch& batch, std::uint32_t row);
  void print_sample(const profile::Batch& batch, std::uint32_t row);

  profile::Recording& recording_;
  SampleStyle style_;
  std::vector<EventStyle> events_;
  std::map<std::pair<unsigned long, bool>, SharedText> texts_;
  LastText seconds_;
  LineBuffer out_;
};

}  // namespace perfhost::script
