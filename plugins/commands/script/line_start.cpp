#include "line_start.hpp"

#include <ctime>
#include <perfhost/host.hpp>

#include "latency_text.hpp"

namespace perfhost::script {
namespace {

constexpr std::uint64_t second = 1'000'000'000;

std::string misc_letters(std::uint32_t type, std::uint16_t misc_bits) {
  constexpr std::array<std::string_view, 8> modes = {"", "K", "U", "H", "G", "g"};
  std::string letters(modes[misc_bits & PERF_RECORD_MISC_CPUMODE_MASK]);
  const auto mark = [&](std::uint16_t flag, char letter) {
    if ((misc_bits & flag) != 0) letters += letter;
  };

  if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) mark(PERF_RECORD_MISC_MMAP_DATA, 'M');
  if (type == PERF_RECORD_COMM) mark(PERF_RECORD_MISC_COMM_EXEC, 'E');
  if (type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE) {
    mark(PERF_RECORD_MISC_SWITCH_OUT, 'S');
    mark(PERF_RECORD_MISC_SWITCH_OUT_PREEMPT, 'p');
  }
  return letters;
}

}  // namespace

LineStart::LineStart(const perfdata::Reader* reader, const SampleStyle& style) : style_(style) {
  // A version and the clock's id, then one moment on the wall clock and on that of the samples.
  auto reference = reader != nullptr
                       ? reader->metadata().feature(perfdata::Feature::clock_reference)
                       : std::nullopt;
  if (!reference || reference->rest().size() < 24) return;
  const auto words = reference->words(3);
  wall_clock_offset_ = words[1] - words[2];
}

void LineStart::add(Text& text, const EventLayout& layout, std::string_view thread_name,
                    const kernel::Trailer& origin, std::uint32_t type, std::uint16_t misc_bits,
                    std::string_view payload) {
  text.add(layout.describe_thread(thread_name, origin.pid, origin.tid));
  if (style_.shows_cpu_state) {
    if (layout.fields[cpu]) text.add(FMT_COMPILE("{:3} "), origin.cpu);
    text.add(describe_cpu_state(payload) + " ");
  } else if (layout.fields[cpu]) {
    text.add(FMT_COMPILE("[{:03}] "), origin.cpu);
  }
  if (layout.fields[misc]) text.add(FMT_COMPILE("{:6}"), misc_letters(type, misc_bits));
  if (layout.fields[tod]) add_time_of_day(text, origin.time);
  if (layout.fields[time]) add_time(text, origin.time);
}

void LineStart::add_fraction(Text& text, std::uint64_t nanoseconds) const {
  if (style_.nanoseconds) return text.add(FMT_COMPILE(".{:09}"), nanoseconds % second);
  text.add(FMT_COMPILE(".{:06}"), nanoseconds % second / 1000);
}

void LineStart::add_time(Text& text, std::uint64_t nanoseconds) {
  std::uint64_t shown = nanoseconds;
  if (style_.times_from_start || style_.times_from_previous) {
    if (reference_time_ == 0) reference_time_ = nanoseconds;
    shown -= std::min(reference_time_, nanoseconds);
    if (style_.times_from_previous) reference_time_ = nanoseconds;
  }
  text.add(FMT_COMPILE("{:5}"), shown / second);
  add_fraction(text, shown);
  text.add(": ");
}

void LineStart::add_time_of_day(Text& text, std::uint64_t nanoseconds) const {
  if (!wall_clock_offset_) {
    throw Error("the field 'tod' needs a recording that was made with -k (--clockid)");
  }
  const std::uint64_t wall_time = nanoseconds + *wall_clock_offset_;
  const auto seconds = static_cast<std::time_t>(wall_time / second);
  std::tm parts{};
  localtime_r(&seconds, &parts);
  std::array<char, 32> date{};
  text.add({date.data(), std::strftime(date.data(), date.size(), "%F %T", &parts)});
  add_fraction(text, wall_time);
  text.add(" ");
}

}  // namespace perfhost::script
