#include "canvas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/samples/xml_text.hpp"

namespace perfhost::timechart {
namespace {

constexpr double narrowest = 1;  // In pixels, as are the next two.
constexpr double letter_width = 6.7;
constexpr double least_spacing = 90;

constexpr std::string_view style_sheet = R"(
text { font: 11px monospace; fill: #222; pointer-events: none; dominant-baseline: central }
.heading { font-weight: bold } .faint { fill: #666 } .on { fill: #fff }
.figure { fill: #666; text-anchor: end }
.paper { fill: #fff } .stripe { fill: #f5f5f5 } .grid { stroke: #ddd }
.running { fill: #2f6fd0 } .highlighted { fill: #e8590c } .runnable { fill: #f2c037 }
.blocked { fill: #d9534f } .sleeping { fill: #dde1e6 }
.idle { fill: #8fd3b6 } .frequency { fill: #b197fc }
.read { fill: #1098ad } .write { fill: #7048e8 } .receive { fill: #37b24d } .send { fill: #1b6e2d }
.sync { fill: #a67c00 } .poll { fill: #c5e3e8 } .failed { fill: #c2255c }
.wakeup { stroke: #2b8a3e; stroke-width: 0.7; stroke-opacity: 0.55; pointer-events: none }
)";

// 1, 2 or 5 times a power of ten.
std::uint64_t round_step(double least) {
  for (std::uint64_t power = 1;; power *= 10) {
    for (const std::uint64_t factor : {1, 2, 5}) {
      if (static_cast<double>(factor * power) >= least || power > UINT64_MAX / 100)
        return factor * power;
    }
  }
}

}  // namespace

std::string duration_text(std::uint64_t nanoseconds) {
  auto value = static_cast<double>(nanoseconds);
  for (const auto* unit : {"ns", "µs", "ms"}) {
    if (value < 1000) return fmt::format("{:.4g} {}", value, unit);
    value /= 1000;
  }
  return fmt::format("{:.5g} s", value);
}

Canvas::Canvas(const Chart& chart, std::uint32_t width)
    : start_(chart.start),
      length_(std::max<std::uint64_t>(chart.end - chart.start, 1)),
      width_(width) {}

double Canvas::x_of(std::uint64_t time) const {
  const auto elapsed = static_cast<double>(std::min(std::max(time, start_) - start_, length_));
  return label_width + (width_ - label_width - margin) * elapsed / static_cast<double>(length_);
}

void Canvas::add_text(double x, double y, std::string_view style, std::string_view text) {
  add(fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" class=\"{}\">{}</text>\n", x, y, style,
                  samples::xml_text(text)));
}

void Canvas::add_axis(double top, double bottom) {
  const std::uint64_t step =
      round_step(static_cast<double>(length_) * least_spacing / (width_ - label_width - margin));
  for (std::uint64_t index = 0; index <= length_ / step; ++index) {
    const double x = x_of(start_ + index * step);
    add(fmt::format("<path class=\"grid\" d=\"M{:.1f} {}V{}\"/>\n", x, top, bottom));
    const auto text = index == 0 ? "0" : duration_text(index * step);
    if (x + 4 + letter_width * static_cast<double>(text.size()) < width_)
      add_text(x + 4, top + 7, "faint", text);
  }
}

void Canvas::add_bars(std::span<const Bar> bars, Band band,
                      const std::function<Words(const Bar&)>& words_of) {
  struct Cluster {
    const Bar* first = nullptr;
    std::uint64_t end = 0;
    std::uint64_t count = 0;
    std::uint64_t time = 0;
    double covered = 0;  // In pixels.
  };
  std::map<std::string_view, Cluster> clusters;  // By style.
  const auto flush = [&](Cluster& cluster) {
    const auto [first, end, count, time, covered] = std::exchange(cluster, {});
    if (first == nullptr) return;
    const double width = std::max(x_of(end) - x_of(first->span->start), narrowest);
    add_rectangle(
        *first, end, band, std::clamp(covered / width, 0.35, 1.0),
        count == 1 ? words_of(*first)
                   : Words{fmt::format("{} {} times, for {} in all", name_of(first->span->activity),
                                       count, duration_text(time))});
  };
  for (const auto& bar : bars) {
    const double width = x_of(bar.end) - x_of(bar.span->start);
    const auto& latest = clusters[bar.style];
    // Short calls are drawn longer than they were, and may then lie on each other.
    const bool overlaps = latest.first != nullptr && bar.span->start < latest.end;
    auto& cluster = clusters[bar.style];
    if (latest.first != nullptr && !overlaps &&
        (width >= narrowest ||
         x_of(bar.span->start) - x_of(latest.first->span->start) >= narrowest))
      flush(cluster);
    if (cluster.first == nullptr) cluster.first = &bar;
    cluster.end = std::max(cluster.end, bar.end);
    cluster.time += bar.span->length();
    cluster.covered += width;
    ++cluster.count;
  }
  for (auto& [style, cluster] : clusters) flush(cluster);
}

void Canvas::add_rectangle(const Bar& bar, std::uint64_t end, Band band, double opacity,
                           const Words& words) {
  const double left = x_of(bar.span->start);
  const double width = std::max(x_of(end) - left, narrowest);
  const double height = band.height * bar.height;
  add(fmt::format(
      R"(<rect class="{}" x="{:.2f}" y="{:.1f}" width="{:.2f}" height="{:.1f}"{}><title>{}</title></rect>)"
      "\n",
      bar.style, left, band.top + band.height - height, width, height,
      opacity < 0.995 ? fmt::format(R"( opacity="{:.2f}")", opacity) : "",
      samples::xml_lines(words.title)));
  if (!words.label.empty() && letter_width * static_cast<double>(words.label.size() + 1) <= width) {
    add_text(left + 3, band.top + band.height / 2,
             bar.span->activity == Activity::running ? "on" : "faint", words.label);
  }
}

std::string Canvas::finish(double height) const {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<style>{2}</style>
<rect class="paper" width="{0}" height="{1}"/>
{3}</svg>
)",
                     width_, std::ceil(height), style_sheet, markup_);
}

}  // namespace perfhost::timechart
