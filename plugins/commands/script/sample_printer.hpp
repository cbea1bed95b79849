#pragma once

#include <map>

#include "frame_text.hpp"
#include "line_buffer.hpp"
#include "short_text.hpp"

namespace perfhost::script {

// Prints samples that show only the common fields, as fast as it can be done: each thread turns
// some into text, and writes that in its turn.
class SamplePrinter {
 public:
  SamplePrinter(query::Recording& recording, const SampleStyle& style)
      : recording_(recording), style_(style), writers_(recording.source().executor()) {}

  void print(const model::Batch& batch);
  static void flush() {}  // It holds nothing back.

 private:
  // Text that depends on the choice of fields alone, which most events share.
  struct SharedText {
    SharedText(query::Recording& recording, const SampleStyle& style, const EventLayout& layout)
        : frames(recording, style, layout.fields, layout.shows_stacks) {}

    FrameText frames;
    std::vector<ShortText> threads;
    std::uint64_t prepared_batch = 0;
  };
  struct EventStyle : EventLayout {
    bool shows_thread = false;
    SharedText* text = nullptr;
  };
  // What one thread has.
  struct Writer {
    LineBuffer out{STDOUT_FILENO, LineBuffer::Flow::held};
    LastText seconds;
    std::vector<LastText> periods_and_names;  // By event.
  };

  EventStyle make_style(const events::Event& recorded);
  const EventStyle& prepare_event(std::uint32_t event_id);
  void prepare(const model::Batch& batch);

  char* put_time(Writer& writer, char* out, std::uint64_t nanoseconds) const;
  void print_head(Writer& writer, const EventStyle& style, const model::Batch& batch,
                  std::uint32_t row) const;
  void print_sample(Writer& writer, const model::Batch& batch, std::uint32_t row) const;
  void print_rows(Writer& writer, const model::Batch& batch, std::uint32_t first,
                  std::uint32_t end) const;

  query::Recording& recording_;
  SampleStyle style_;
  std::vector<EventStyle> events_;
  std::map<std::pair<unsigned long long, bool>, SharedText> texts_;
  NameWidth name_width_;
  std::uint64_t batches_ = 0;
  PerThread<Writer> writers_;
};

}  // namespace perfhost::script
