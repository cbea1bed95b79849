#include "sample_printer.hpp"

#include <fmt/compile.h>

namespace perfhost::script {

SamplePrinter::EventStyle SamplePrinter::make_style(const events::Event& recorded) {
  style_.fields.check(recorded);
  const auto layout = style_.layout_of(recorded, name_width_.of(recording_.events()));
  const Fields fields = layout.fields;
  auto& text =
      texts_.try_emplace({fields.to_ullong(), layout.shows_stacks}, recording_, style_, fields)
          .first->second;
  return {layout, fields[comm] || fields[pid] || fields[tid], &text};
}

inline SamplePrinter::EventStyle& SamplePrinter::style_of(std::uint32_t event_id) {
  if (event_id >= events_.size()) events_.resize(event_id + 1);
  auto& style = events_[event_id];
  if (style.text == nullptr) style = make_style(recording_.events()[event_id]);
  return style;
}

[[gnu::always_inline]] inline const ShortText& SamplePrinter::thread_text(const EventStyle& style,
                                                                          ThreadId id) {
  auto& texts = style.text->threads;
  if (id >= texts.size()) texts.resize(recording_.catalog().threads.size());
  auto& text = texts[id];
  if (text.size() == 0 && style.shows_thread) [[unlikely]] {
    const auto& thread = recording_.catalog().threads[id];
    text = ShortText(style.describe_thread(thread.name, thread.pid, thread.tid));
  }
  return text;
}

inline char* SamplePrinter::put_time(char* out, std::uint64_t nanoseconds) {
  constexpr std::uint64_t per_second = 1'000'000'000;
  const auto whole = [](std::uint64_t seconds) { return fmt::format("{:5}.", seconds); };
  out = seconds_.of(nanoseconds / per_second, whole).copy_to(out);
  const auto fraction = static_cast<std::uint32_t>(nanoseconds % per_second);
  out = style_.nanoseconds ? put_digits<9>(out, fraction) : put_digits<6>(out, fraction / 1000);
  return std::copy_n(": ", 2, out);
}

// All that comes before the address or the stack.
[[gnu::always_inline]] inline void SamplePrinter::print_head(EventStyle& style,
                                                             const model::Batch& batch,
                                                             std::uint32_t row) {
  constexpr std::size_t longest_cpu_and_time = 48;
  const Fields fields = style.fields;
  const auto& who = thread_text(style, batch.thread[row]);
  const auto& what =
      style.period_and_name.of(fields[period] ? batch.period[row] : 0, [&](std::uint64_t count) {
        return fields[period] ? fmt::format(FMT_COMPILE("{:10} {}"), count, style.name)
                              : style.name;
      });
  char* out = out_.reserve(who.size() + longest_cpu_and_time + what.size() + ShortText::overrun);
  out = who.copy_to(out);
  if (fields[cpu]) out = fmt::format_to(out, FMT_COMPILE("[{:03}] "), batch.cpu[row]);
  if (fields[time]) out = put_time(out, batch.time[row]);
  out_.commit(what.copy_to(out));
}

inline void SamplePrinter::print_target(const EventStyle& style, const model::Details& details,
                                        std::uint32_t row) {
  const auto [address, rest] =
      style.text->frames.ending(details.address_location[row], details.address[row]);
  out_.add(" =>");
  if (!address.empty()) out_.add(address);
  out_.add_lasting(rest);
}

[[gnu::always_inline]] inline void SamplePrinter::print_sample(const model::Batch& batch,
                                                               std::uint32_t row) {
  auto& style = style_of(batch.event[row]);
  print_head(style, batch, row);
  if (style.shows_stacks) {
    out_.add("\n");
    style.text->frames.for_each_piece(batch, row, [this](auto piece) { out_.add_lasting(piece); });
  } else if (style.fields[ip]) {
    const auto [address, rest] = style.text->frames.ending(batch.location[row], batch.ip[row]);
    if (!address.empty()) out_.add(address);
    if (!style.fields[addr]) return out_.add_lasting(rest);
    out_.add(rest.substr(0, rest.size() - 1));
    return print_target(style, batch.details, row);
  }
  out_.add("\n");
}

void SamplePrinter::print_rows(const model::Batch& batch, std::uint32_t first, std::uint32_t end) {
  if (first == end) return;
  const auto& frames = style_of(batch.event[first]).text->frames;
  constexpr std::uint32_t ahead = 8;
  for (std::uint32_t row = first; row < end; ++row) {
    if (row + 2 * ahead < end) {
      frames.prefetch_entries(batch.location[row + 2 * ahead], batch.stack[row + 2 * ahead]);
      frames.prefetch_text(batch.location[row + ahead]);
    }
    print_sample(batch, row);
  }
}

void SamplePrinter::print(const model::Batch& batch) {
  std::uint32_t row = 0;
  for (const auto& other : batch.others) {
    if (!other.trace_error) continue;
    print_rows(batch, std::exchange(row, other.next_row), other.next_row);
    out_.add(other.trace_error->text());
  }
  print_rows(batch, row, batch.count);
}

}  // namespace perfhost::script
