#pragma once

#include "detail_text.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "event_files.hpp"
#include "frame_text.hpp"
#include "group_metrics.hpp"
#include "key_text.hpp"
#include "line_start.hpp"
#include "sample_choice.hpp"
#include "shown_records.hpp"

namespace perfhost::script {

// Prints all that SamplePrinter leaves out for the sake of speed: the rarer fields, relative times,
// the records between samples, and a file for each event.
class DetailedPrinter {
 public:
  struct Extras {
    const RecordChoice& records;
    std::vector<int> cpus;  // Those whose records are shown, or none for all.
    EventFiles* files = nullptr;
    SampleChoice* choice = nullptr;
    std::optional<GroupMetrics> metrics;
  };

  DetailedPrinter(query::Recording& recording, const SampleStyle& style, Extras extras)
      : recording_(recording),
        style_(style),
        extras_(std::move(extras)),
        start_(sources::reader_of(recording.source()), style),
        details_(recording, style),
        keys_(recording) {}

  void print(const model::Batch& batch);
  void flush();
  bool has_shown_ipc() const { return details_.has_shown_ipc(); }

 private:
  struct EventStyle : EventLayout {
    FrameText* frames = nullptr;  // Null until the event has had a sample.
  };

  EventStyle& style_of(std::uint32_t event_id);
  void add_start(const EventStyle& style, const model::Batch& batch, std::uint32_t row);
  void print_sample(const model::Batch& batch, std::uint32_t row);
  void print_other(const model::OtherRecord& other);

  query::Recording& recording_;
  const SampleStyle& style_;
  Extras extras_;
  std::vector<EventStyle> events_;
  std::map<std::pair<unsigned long long, bool>, FrameText>
      frames_;  // By fields, and if they are stacks.
  LineStart start_;
  DetailText details_;
  KeyText keys_;
  NameWidth name_width_;
  Text text_;
  LineBuffer out_;
};

}  // namespace perfhost::script
