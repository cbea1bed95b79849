#include "sample_printer.hpp"

#include <fmt/compile.h>

namespace perfhost::script {

SamplePrinter::EventStyle SamplePrinter::make_style(const perfdata::Event& recorded) {
  std::size_t name_width = 0;
  for (const auto& each : recording_.events()) name_width = std::max(name_width, each.name.size());
  const Fields fields = style_.fields.for_event(recorded);
  const bool shows_stacks = fields[ip] && !style_.hide_stacks && profile::has_stacks(recorded);
  auto& text =
      texts_.try_emplace({fields.to_ulong(), shows_stacks}, recording_, fields).first->second;
  return {fields, shows_stacks,
          fields[event] ? fmt::format("{:>{}}: ", recorded.name, name_width) : "", &text};
}

inline SamplePrinter::EventStyle& SamplePrinter::style_of(std::uint32_t event_id) {
  if (event_id >= events_.size()) events_.resize(event_id + 1);
  auto& style = events_[event_id];
  if (style.text == nullptr) style = make_style(recording_.events()[event_id]);
  return style;
}

inline std::string_view SamplePrinter::thread_text(const EventStyle& style, profile::ThreadId id) {
  auto& texts = style.text->threads;
  if (id >= texts.size()) texts.resize(recording_.catalog().threads.size());
  auto& text = texts[id];
  if (text.empty()) text = describe_thread(style, recording_.catalog().threads[id]);
  return text;
}

std::string SamplePrinter::describe_thread(const EventStyle& style, const profile::Thread& thread) {
  std::string text;
  // Parsers tell a sample from the frames under it by the missing indent.
  if (style.fields[comm]) text = fmt::format("{:>{}} ", thread.name, style.shows_stacks ? 0 : 16);
  if (style.fields[pid] && style.fields[tid]) {
    text += fmt::format("{:5}/{:<5} ", thread.pid, thread.tid);
  } else if (style.fields[pid] || style.fields[tid]) {
    text += fmt::format("{:5} ", style.fields[pid] ? thread.pid : thread.tid);
  }
  return text;
}

inline void SamplePrinter::print_time(std::uint64_t nanoseconds) {
  constexpr std::uint64_t second = 1'000'000'000;
  out_.add(
      seconds_.of(nanoseconds / second, [](auto whole) { return fmt::format("{:5}.", whole); }));
  const auto fraction = static_cast<std::uint32_t>(nanoseconds % second);
  if (style_.nanoseconds) {
    out_.add_digits<9>(fraction);
  } else {
    out_.add_digits<6>(fraction / 1000);
  }
  out_.add(": ");
}

inline void SamplePrinter::print_sample(const profile::Batch& batch, std::uint32_t row) {
  auto& style = style_of(batch.event[row]);
  out_.add(thread_text(style, batch.thread[row]));
  if (style.fields[cpu]) out_.add(fmt::format(FMT_COMPILE("[{:03}] "), batch.cpu[row]));
  if (style.fields[time]) print_time(batch.time[row]);
  out_.add(!style.fields[period] ? style.name
                                 : style.period_and_name.of(batch.period[row], [&](auto count) {
                                     return fmt::format(FMT_COMPILE("{:10} {}"), count, style.name);
                                   }));
  if (style.shows_stacks) {
    out_.add("\n");
    auto& frames = style.text->frames;
    if (batch.stack[row] != profile::no_stack) {
      frames.for_each_piece(batch.stack[row], [this](auto piece) { out_.add_lasting(piece); });
    } else {
      // A sample whose stack the kernel could not take still has its own place.
      out_.add_lasting(frames.frame_lines(batch.location[row]));
    }
  } else if (style.fields[ip]) {
    const auto [address, rest] = style.text->frames.ending(batch.location[row], batch.ip[row]);
    if (!address.empty()) out_.add(address);
    return out_.add_lasting(rest);
  }
  out_.add("\n");
}

void SamplePrinter::print(const profile::Batch& batch) {
  for (std::uint32_t row = 0; row < batch.count; ++row) print_sample(batch, row);
}

}  // namespace perfhost::script
