#include "picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "canvas.hpp"
#include "support/printable.hpp"

namespace perfhost::timechart {
namespace {

constexpr double lane_height = 20;
constexpr double heading_height = 26;
constexpr double axis_top = 52;
constexpr std::size_t most_frames = 24;
constexpr std::size_t longest_name = 15;

class Picture {
 public:
  Picture(const Chart& chart, const Profile& profile, const Style& style)
      : chart_(chart), profile_(profile), style_(style), canvas_(chart, style.width) {}

  std::string draw(const Lanes& lanes) {
    const auto count = [](const auto& items) { return static_cast<double>(items.size()); };
    double bottom = top_ + lane_height * (count(lanes.cpus) + count(lanes.tasks));
    for (const std::int32_t cpu : lanes.cpus)
      bottom += chart_.cpus.at(cpu).frequencies.empty() ? 0 : lane_height;
    for (const auto* task : lanes.tasks)
      bottom += task->states.empty() || task->calls.empty() ? 0 : lane_height;
    bottom += heading_height * (!lanes.cpus.empty() + !lanes.tasks.empty());
    canvas_.add_axis(axis_top, bottom);

    if (!lanes.cpus.empty()) add_heading("CPUs", "busy");
    const auto runs = runs_by_cpu();
    for (const std::int32_t cpu : lanes.cpus)
      add_cpu(cpu, runs.contains(cpu) ? runs.at(cpu) : std::vector<Bar>());
    if (!lanes.tasks.empty()) add_heading("Tasks", runs.empty() && !has_states(lanes) ? "" : "ran");
    for (const auto* task : lanes.tasks) add_task(*task);
    add_wakeups();
    add_title(lanes);
    return canvas_.finish(bottom + Canvas::margin);
  }

 private:
  static bool has_states(const Lanes& lanes) {
    return std::ranges::any_of(lanes.tasks, [](const Task* task) { return !task->states.empty(); });
  }

  Bar bar_of(const Span& span, const Task* task) {
    const bool is_highlighted =
        span.activity == Activity::running &&
        ((style_.highlighted_length && span.length() > *style_.highlighted_length) ||
         (style_.highlighted_name && task->names.contains(*style_.highlighted_name)));
    return {&span, task, is_highlighted ? "highlighted" : name_of(span.activity), span.end};
  }

  std::vector<Bar> bars_of(std::span<const Span> spans, const Task* task) {
    std::vector<Bar> bars;
    bars.reserve(spans.size());
    for (const auto& span : spans) bars.push_back(bar_of(span, task));
    return bars;
  }

  std::map<std::int32_t, std::vector<Bar>> runs_by_cpu() {
    std::map<std::int32_t, std::vector<Bar>> runs;
    for (const auto& task : chart_.tasks) {
      for (const auto& span : task.states) {
        if (span.activity == Activity::running) runs[span.cpu].push_back(bar_of(span, &task));
      }
    }
    for (auto& [cpu, bars] : runs)
      std::ranges::stable_sort(bars, {}, [](const Bar& bar) { return bar.span->start; });
    return runs;
  }

  static std::string detail_of(const Span& span) {
    switch (span.activity) {
      case Activity::running:
        return span.cpu >= 0 ? fmt::format("CPU {}", span.cpu) : "";
      case Activity::idle:
        return fmt::format("state {}", span.amount);
      case Activity::frequency:
        return fmt::format("{} MHz", span.amount / 1000);
      case Activity::failed: {
        const char* name = strerrorname_np(static_cast<int>(span.amount));
        return name != nullptr ? name : fmt::format("error {}", span.amount);
      }
      default:
        return span.amount != 0 ? fmt::format("{} bytes", span.amount) : "";
    }
  }

  std::string title_of(const Bar& bar) const {
    const auto& span = *bar.span;
    const auto detail = detail_of(span);
    auto title = fmt::format(
        "{}{} for {} at {}{}",
        bar.task != nullptr ? fmt::format("{} {}: ", printable(bar.task->name), bar.task->tid) : "",
        name_of(span.activity), duration_text(span.length()),
        duration_text(span.start - chart_.start), detail.empty() ? "" : ", " + detail);
    const auto frames = profile_.frames(span.stack);
    for (const auto& frame : std::span(frames).first(std::min(frames.size(), most_frames)))
      title.append("\n").append(frame.name);
    return title;
  }

  void add_bars(std::span<const Bar> bars, bool names_tasks = false) {
    for (const auto& bar : bars) styles_.insert(bar.style);
    canvas_.add_bars(bars, {top_ + 2, lane_height - 4}, [&](const Bar& bar) -> Canvas::Words {
      const bool is_light = bar.task == nullptr || bar.span->activity == Activity::running;
      return {title_of(bar), names_tasks ? bar.task->name : is_light ? detail_of(*bar.span) : ""};
    });
  }

  void add_heading(std::string_view text, std::string_view figure) {
    canvas_.add_text(Canvas::margin, top_ + heading_height - 10, "heading", text);
    canvas_.add_text(Canvas::label_width - 6, top_ + heading_height - 10, "figure", figure);
    top_ += heading_height;
  }

  void add_label(std::string_view text, std::string_view figure) {
    canvas_.add_text(Canvas::margin, top_ + lane_height / 2, "label", text);
    canvas_.add_text(Canvas::label_width - 6, top_ + lane_height / 2, "figure", figure);
  }

  void add_cpu(std::int32_t number, std::span<const Bar> runs) {
    const auto& cpu = chart_.cpus.at(number);
    double busy = 0;
    for (const auto& bar : runs) busy += static_cast<double>(bar.span->length());
    const auto whole = static_cast<double>(std::max<std::uint64_t>(chart_.end - chart_.start, 1));
    add_label(fmt::format("CPU {}", number),
              chart_.tasks.empty() ? "" : fmt::format("{:.0f}%", 100 * busy / whole));
    auto bars = bars_of(cpu.idles, nullptr);
    add_bars(bars);
    add_bars(runs, true);
    top_ += lane_height;
    if (cpu.frequencies.empty()) return;
    const auto highest = std::ranges::max(cpu.frequencies, {}, &Span::amount).amount;
    bars.clear();
    for (const auto& span : cpu.frequencies) {
      bars.emplace_back(bar_of(span, nullptr)).height =
          static_cast<double>(span.amount) / std::max(1.0, static_cast<double>(highest));
    }
    add_label("\u00a0 frequency", "");
    add_bars(bars);
    top_ += lane_height;
  }

  void add_task(const Task& task) {
    middles_[&task] = top_ + lane_height / 2;
    add_label(fmt::format("{:.{}} {}", printable(task.name), longest_name, task.tid),
              task.states.empty() ? "" : duration_text(time_in(task, Activity::running)));
    auto bars = bars_of(task.states, &task);
    // What is brief is drawn last, or a neighbour would cover it.
    std::ranges::stable_sort(bars, std::greater(),
                             [](const Bar& bar) { return bar.span->activity; });
    for (auto first = bars.begin(); first != bars.end();) {
      const auto end = std::find_if(first, bars.end(), [&](const Bar& bar) {
        return bar.span->activity != first->span->activity;
      });
      add_bars({std::exchange(first, end), end});
    }
    if (!task.states.empty() && !task.calls.empty()) {
      top_ += lane_height;
      add_label("\u00a0 calls", "");
    }
    bars.clear();
    for (const auto& call : task.calls)
      bars.emplace_back(bar_of(call, &task)).end =
          std::max(call.end, call.start + style_.shortest_call);
    add_bars(bars);
    top_ += lane_height;
  }

  // A line from the waker to the task that it woke, with room between those to one task.
  void add_wakeups() {
    constexpr double least_gap = 4;
    std::map<const Task*, double> latest;
    for (const auto& [time, waker, woken] : chart_.wakeups) {
      const double x = canvas_.x_of(time);
      if (!middles_.contains(waker) || !middles_.contains(woken) || x < latest[woken] + least_gap)
        continue;
      latest[woken] = x;
      canvas_.add(fmt::format("<path class=\"wakeup\" d=\"M{:.2f} {}V{}\"/>\n", x, middles_[waker],
                              middles_[woken]));
    }
  }

  void add_title(const Lanes& lanes) {
    canvas_.add_text(
        Canvas::margin, 16, "heading",
        fmt::format(
            "{}: {}{}", profile_.fact("path"), duration_text(chart_.end - chart_.start),
            lanes.hidden_tasks == 0 || lanes.tasks.empty()
                ? ""
                : fmt::format(", {} of {} tasks", lanes.tasks.size(), chart_.tasks.size())));
    std::vector<std::string_view> names(activity_names.begin(), activity_names.end());
    names.emplace_back("highlighted");
    double x = Canvas::margin;
    for (const auto name : names) {
      if (!styles_.contains(name)) continue;
      canvas_.add(fmt::format("<path class=\"{}\" d=\"M{} 31h10v10h-10z\"/>\n", name, x));
      canvas_.add_text(x + 14, 36, "faint", name);
      x += 30 + 7 * static_cast<double>(name.size());
    }
  }

  const Chart& chart_;
  const Profile& profile_;
  const Style& style_;
  Canvas canvas_;
  double top_ = axis_top;
  std::set<std::string_view> styles_;  // Those that were drawn.
  std::map<const Task*, double> middles_;
};

}  // namespace

void Style::declare(Options& options) {
  options.on_value("width,w", "PIXELS", "The picture's width (default: 1000)",
                   [this](std::string_view text) {
                     width = parse_number<std::uint32_t>(text);
                     if (width < 400 || width > 1'000'000)
                       throw UsageError("expected from 400 to 1000000");
                   });
  options.on_value("highlight", "TIME|NAME",
                   "Colour the runs that are longer than this, or those of a task",
                   [this](std::string_view text) {
                     try {
                       highlighted_length = parse_time(text);
                     } catch (const UsageError&) {
                       highlighted_name = text;
                     }
                   });
  options.on_value("io-min-time", "TIME", "Draw no call shorter than this (default: 1ms)",
                   [this](std::string_view text) { shortest_call = parse_time(text); });
}

std::string draw_svg(const Chart& chart, const Lanes& lanes, const Profile& profile,
                     const Style& style) {
  return Picture(chart, profile, style).draw(lanes);
}

}  // namespace perfhost::timechart
