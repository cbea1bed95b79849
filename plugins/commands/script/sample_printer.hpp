#pragma once

#include <map>

#include "frame_text.hpp"
#include "line_buffer.hpp"
#include "short_text.hpp"

namespace perfhost::script {

// Prints samples that show only the common fields, as fast as it can be done.
class SamplePrinter {
 public:
  SamplePrinter(query::Recording& recording, const SampleStyle& style)
      : recording_(recording), style_(style) {}

  void print(const model::Batch& batch);
  void flush() { out_.flush(); }

 private:
  // Text that depends on the choice of fields alone, which most events share.
  struct SharedText {
    SharedText(query::Recording& recording, const SampleStyle& style, Fields fields)
        : frames(recording, style, fields) {}

    FrameText frames;
    std::vector<ShortText> threads;
  };

  struct EventStyle : EventLayout {
    bool shows_thread = false;
    SharedText* text = nullptr;
    LastText period_and_name;
  };

  EventStyle& style_of(std::uint32_t event_id);
  EventStyle make_style(const events::Event& recorded);
  const ShortText& thread_text(const EventStyle& style, ThreadId thread);
  char* put_time(char* out, std::uint64_t nanoseconds);
  void print_head(EventStyle& style, const model::Batch& batch, std::uint32_t row);
  void print_target(const EventStyle& style, const model::Details& details, std::uint32_t row);
  void print_sample(const model::Batch& batch, std::uint32_t row);
  void print_rows(const model::Batch& batch, std::uint32_t first, std::uint32_t end);

  query::Recording& recording_;
  SampleStyle style_;
  std::vector<EventStyle> events_;
  std::map<std::pair<unsigned long long, bool>, SharedText> texts_;
  NameWidth name_width_;
  LastText seconds_;
  LineBuffer out_;
};

}  // namespace perfhost::script
