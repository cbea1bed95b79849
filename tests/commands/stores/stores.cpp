#include "stores.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ctime>
#include <ranges>
#include <set>

#include "dispatcher.hpp"

namespace perfhost::test {

namespace {

StoredFrame numbered_frame(std::uint32_t number) {
  if (number == 0) return {};
  if (number == 1) return {.file = "[kernel.kallsyms]", .address = 0xffffffff81000010};
  const auto& values = awkward_values();
  return {fmt::format("function {}", number / 2),
          values[number % values.size()],
          "a.c",
          number,
          number % 2 == 0 ? "(int)" : "(double)",
          "a.h",
          "c0ffee",
          0,
          number % 5,
          number % 3,
          number % 4};
}

std::string text_of(const Series& series) {
  return fmt::format("{} in {} {}", series.event, series.unit, series.labels);
}

std::string text_of(const StoredProfile& profile, std::uint32_t stack) {
  std::string text;
  for (const std::uint32_t index : profile.stack(stack)) {
    const auto& frame = profile.frames[index];
    text += fmt::format(" {}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}", frame.function, frame.file,
                        frame.source, frame.line, frame.parameters, frame.declared_in,
                        frame.build_id, frame.address, frame.file_kind, frame.mode, frame.flags);
  }
  return text;
}

bool is_selected(const Series& series, const StoreSelection& selection) {
  std::map<std::string, bool> is_met;
  for (const auto& [name, value, is_negated] : selection.matches) {
    if (is_negated && series.label(name) == value) return false;
    if (!is_negated) is_met[name] |= series.label(name) == value;
  }
  return std::ranges::all_of(is_met, [](const auto& each) { return each.second; });
}

// Calls `visit` with each sum that is selected, its window, and its series as that is kept.
void visit_selected(const std::vector<Window>& windows, const StoreSelection& selection,
                    const auto& visit) {
  for (const auto& window : windows) {
    const std::uint64_t start = window.start / second * second;
    if (start < selection.from || (selection.until != 0 && start >= selection.until)) continue;
    for (const auto& sum : window.profile.sums) {
      auto series = window.profile.series[sum.series];
      if (!is_selected(series, selection)) continue;
      std::erase_if(series.labels, [&](const auto& label) {
        return label.second.empty() ||
               (!selection.keeps_all_labels &&
                std::ranges::count(selection.kept_labels, label.first) == 0);
      });
      visit(sum, window, series);
    }
  }
}

}  // namespace

Host bundled_host() {
  static constexpr std::array<const char*, 2> command_line{"perfhost", nullptr};
  static host::Dispatcher dispatcher({.bundled_folder = PLUGIN_FOLDER}, command_line.data());
  return Host(&dispatcher.interface());
}

std::uint64_t days_ago(std::uint64_t days) {
  return (static_cast<std::uint64_t>(std::time(nullptr)) * second / day - days) * day;
}

const std::vector<std::string>& awkward_values() {
  static const std::vector<std::string> values{
      "api", "it's", "') OR 1 --", "back\\", "$db.{x}`%_", std::string("a\0\n\xff", 4), "é", ""};
  return values;
}

Window random_window(Dice& dice, std::uint64_t start) {
  constexpr std::uint32_t frame_count = 12;
  const auto& values = awkward_values();
  Window window{dice.word(), start, start + minute};
  auto& profile = window.profile;
  for (std::uint32_t number = 0; number < frame_count; ++number)
    profile.frames.push_back(numbered_frame(number));
  for (int count = 0; count < 4; ++count) {
    const bool is_clock = !dice.one_in(3);
    profile.series.push_back({is_clock ? "cpu-clock" : "faults",
                              is_clock ? "nanoseconds" : "",
                              {{"service", values[dice.below(values.size())]},
                               {"host", dice.one_in(2) ? "alpha" : "beta"},
                               {"o'dd", values[dice.below(values.size())]}}});
  }
  for (int count = 0; count < 30; ++count) {
    std::vector<std::uint32_t> frames(dice.below(4));
    for (auto& frame : frames) frame = dice.below(frame_count);
    const std::uint64_t samples = 1 + dice.below(dice.one_in(20) ? UINT32_MAX : 9) * 3ULL;
    profile.sums.push_back(
        {dice.below(4), profile.add_stack(frames), 0, samples, dice.word() >> 16});
  }
  return window;
}

Window window_of(std::uint64_t start, const std::string& service, const Counts& stacks,
                 const std::string& host) {
  Window window{std::hash<std::string>()(service + host), start, start + minute};
  auto& profile = window.profile;
  profile.series.push_back({"cpu-clock", "nanoseconds", {{"service", service}, {"host", host}}});
  for (const auto& [stack, count] : stacks) {
    std::vector<std::uint32_t> frames;
    for (const auto name : std::views::split(stack, ';')) {
      frames.insert(frames.begin(), static_cast<std::uint32_t>(profile.frames.size()));
      profile.frames.push_back({{name.begin(), name.end()}, "/bin/app"});
    }
    const auto samples = static_cast<std::uint64_t>(count);
    profile.sums.push_back({0, profile.add_stack(frames), 0, samples, samples * 1000});
  }
  return window;
}

Window wide_window(std::uint64_t start, const std::string& service) {
  Counts stacks;
  for (int number = 0; number < 25; ++number) stacks[fmt::format("main;work{}", number)] = 4;
  return window_of(start, service, stacks);
}

Figures figures_of(const StoredProfile& profile) {
  Figures figures;
  for (const auto& sum : profile.sums) {
    const auto key = fmt::format("{} {}{}", sum.time, text_of(profile.series[sum.series]),
                                 text_of(profile, sum.stack));
    EXPECT_TRUE(figures.try_emplace(key, sum.samples, sum.period).second) << "twice: " << key;
  }
  return figures;
}

Figures true_figures(const std::vector<Window>& windows, const StoreSelection& selection) {
  Figures figures;
  visit_selected(windows, selection, [&](const auto& sum, const auto& window, const auto& series) {
    const std::uint64_t width = selection.slot_width;
    const std::uint64_t offset = window.start / second * second - selection.from;
    auto& [samples, period] = figures[fmt::format(
        "{} {}{}", selection.from + (width != 0 ? offset / width * width : 0), text_of(series),
        selection.has_stacks ? text_of(window.profile, sum.stack) : "")];
    samples += sum.samples;
    period += sum.period;
  });
  return figures;
}

Lines summary_lines(const std::vector<SeriesSummary>& all) {
  Lines lines;
  for (const auto& [series, start, end, windows, samples, period, sums] : all) {
    lines.push_back(fmt::format("{}: {} to {}, {} windows, {} samples, period {}, {} sums",
                                text_of(series), start, end, windows, samples, period, sums));
  }
  return lines;
}

Lines true_summary_lines(const std::vector<Window>& windows, const StoreSelection& selection) {
  struct Seen {
    SeriesSummary summary{.start = UINT64_MAX};
    std::set<const Window*> windows;
    std::set<std::tuple<const Window*, Series, std::string>> sums;
  };
  std::map<Series, Seen> by_series;
  visit_selected(windows, selection, [&](const auto& sum, const auto& window, const auto& series) {
    auto& seen = by_series[series];
    seen.windows.insert(&window);
    seen.sums.emplace(&window, window.profile.series[sum.series],
                      text_of(window.profile, sum.stack));
    seen.summary = {series,
                    std::min(seen.summary.start, window.start / second * second),
                    std::max(seen.summary.end, (window.end + second - 1) / second * second),
                    seen.windows.size(),
                    seen.summary.samples + sum.samples,
                    seen.summary.period + sum.period,
                    seen.sums.size()};
  });
  std::vector<SeriesSummary> all;
  all.reserve(by_series.size());
  for (const auto& [series, seen] : by_series) all.push_back(seen.summary);
  return summary_lines(all);
}

std::string failure_of(const std::function<void()>& work) {
  const auto status = guarded(work);
  return status.code != 0 ? status.message : "it did not fail";
}

}  // namespace perfhost::test
