// The shapes of a chart, along its axis of time.
#pragma once

#include <functional>
#include <span>

#include "chart.hpp"

namespace perfhost::timechart {

// Such as "1.5 ms".
std::string duration_text(std::uint64_t nanoseconds);

// A span as it is to be drawn.
struct Bar {
  const Span* span;
  const Task* task;  // Null for a CPU's own.
  std::string_view style;
  std::uint64_t end;  // It may be after the span's.
  double height = 1;  // As a part of its band's.
};

struct Band {
  double top;
  double height;
};

class Canvas {
 public:
  static constexpr double label_width = 210;
  static constexpr double margin = 12;

  Canvas(const Chart& chart, std::uint32_t width);

  double x_of(std::uint64_t time) const;
  void add(std::string_view markup) { markup_ += markup; }
  void add_text(double x, double y, std::string_view style, std::string_view text);
  void add_axis(double top, double bottom);

  struct Words {
    std::string title;  // Shown under the pointer.
    std::string label;  // Shown on the bar, if it fits.
  };
  // In time order. Neighbours that are too narrow to see become one bar, which is as much paler
  // as they leave gaps. The picture's size so follows its width, and not the recording's.
  void add_bars(std::span<const Bar> bars, Band band,
                const std::function<Words(const Bar&)>& words_of);

  std::string finish(double height) const;

 private:
  void add_rectangle(const Bar& bar, std::uint64_t end, Band band, double opacity,
                     const Words& words);

  std::uint64_t start_;
  std::uint64_t length_;
  std::uint32_t width_;
  std::string markup_;
};

}  // namespace perfhost::timechart
