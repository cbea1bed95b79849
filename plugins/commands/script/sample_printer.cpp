#include "sample_printer.hpp"

#include <fmt/compile.h>

namespace perfhost::script {

SamplePrinter::EventStyle SamplePrinter::make_style(const events::Event& recorded) {
  style_.fields.check(recorded);
  const auto layout = style_.layout_of(recorded, name_width_.of(recording_.events()));
  const Fields fields = layout.fields;
  auto& text =
      texts_.try_emplace({fields.to_ullong(), layout.shows_stacks}, recording_, style_, layout)
          .first->second;
  return {layout, fields[comm] || fields[pid] || fields[tid], &text};
}

const SamplePrinter::EventStyle& SamplePrinter::prepare_event(std::uint32_t event_id) {
  if (event_id >= events_.size()) events_.resize(event_id + 1);
  auto& style = events_[event_id];
  if (style.text == nullptr) style = make_style(recording_.events()[event_id]);
  if (std::exchange(style.text->prepared_batch, batches_) == batches_) return style;
  style.text->threads.resize(recording_.catalog().threads.size());
  if (style.shows_stacks || style.fields[ip]) style.text->frames.prepare_locations();
  return style;
}

// Makes all the text that the threads will share.
void SamplePrinter::prepare(const model::Batch& batch) {
  ++batches_;
  // A filter makes frames of inlined functions, which are not among the recorded locations.
  const bool is_filtered = !recording_.settings().stack_filters.empty();

  for (std::uint32_t row = 0; row < batch.count;) {
    const std::uint32_t event_id = batch.event[row];
    const auto& style = prepare_event(event_id);
    for (; row < batch.count && batch.event[row] == event_id; ++row) {
      if (auto& text = style.text->threads[batch.thread[row]];
          text.size() == 0 && style.shows_thread) [[unlikely]] {
        const auto& thread = recording_.catalog().threads[batch.thread[row]];
        text = ShortText(style.describe_thread(thread.name, thread.pid, thread.tid));
      }
      if (is_filtered && (style.shows_stacks || style.fields[ip])) {
        style.text->frames.prepare_sample(batch, row);
      } else if (style.shows_stacks && batch.stack[row] != no_stack) {
        style.text->frames.note_use(batch.stack[row]);
      }
    }
  }
}

[[gnu::always_inline]] inline char* SamplePrinter::put_time(Writer& writer, char* out,
                                                            std::uint64_t nanoseconds) const {
  constexpr std::uint64_t per_second = 1'000'000'000;
  const auto whole = [](std::uint64_t seconds) { return fmt::format("{:5}.", seconds); };
  out = writer.seconds.of(nanoseconds / per_second, whole).copy_to(out);
  const auto fraction = static_cast<std::uint32_t>(nanoseconds % per_second);
  out = style_.nanoseconds ? put_digits<9>(out, fraction) : put_digits<6>(out, fraction / 1000);
  return std::copy_n(": ", 2, out);
}

// All that comes before the address or the stack.
[[gnu::always_inline]] inline void SamplePrinter::print_head(Writer& writer,
                                                             const EventStyle& style,
                                                             const model::Batch& batch,
                                                             std::uint32_t row) const {
  constexpr std::size_t longest_cpu_and_time = 48;
  const Fields fields = style.fields;
  const auto& who = style.text->threads[batch.thread[row]];
  const auto& what = writer.periods_and_names[batch.event[row]].of(
      fields[period] ? batch.period[row] : 0, [&](std::uint64_t count) {
        return fields[period] ? fmt::format(FMT_COMPILE("{:10} {}"), count, style.name)
                              : style.name;
      });
  char* out =
      writer.out.reserve(who.size() + longest_cpu_and_time + what.size() + ShortText::overrun);
  out = who.copy_to(out);
  if (fields[cpu]) out = fmt::format_to(out, FMT_COMPILE("[{:03}] "), batch.cpu[row]);
  if (fields[time]) out = put_time(writer, out, batch.time[row]);
  writer.out.commit(what.copy_to(out));
}

[[gnu::always_inline]] inline void SamplePrinter::print_sample(Writer& writer,
                                                               const model::Batch& batch,
                                                               std::uint32_t row) const {
  const auto& style = events_[batch.event[row]];
  const auto& frames = style.text->frames;
  auto& out = writer.out;
  print_head(writer, style, batch, row);
  if (style.shows_stacks) {
    out.add("\n");
    frames.for_each_piece(batch, row, [&](auto piece) { out.add_lasting(piece); });
  } else if (style.fields[ip]) {
    out.commit(put_address(out.reserve(address_width), batch.ip[row]));
    const auto rest = frames.at(batch.location[row]);
    if (!style.fields[addr]) return out.add_lasting(rest);
    out.add(rest.substr(0, rest.size() - 1));
    out.add(" =>");
    out.commit(put_address(out.reserve(address_width), batch.details.address[row]));
    return out.add_lasting(frames.at(batch.details.address_location[row]));
  }
  out.add("\n");
}

// With the trace errors that come before those rows, and at the end with any after them.
void SamplePrinter::print_rows(Writer& writer, const model::Batch& batch, std::uint32_t first,
                               std::uint32_t end) const {
  writer.periods_and_names.resize(events_.size());
  auto other = std::ranges::lower_bound(batch.others, first, {}, &model::OtherRecord::next_row);
  for (std::uint32_t row = first; row < end; ++row) {
    for (; other != batch.others.end() && other->next_row == row; ++other) {
      if (other->trace_error) writer.out.add(other->trace_error->text());
    }
    if (constexpr std::uint32_t ahead = 8; row + 2 * ahead < batch.count) {
      const auto& frames = events_[batch.event[row]].text->frames;
      frames.prefetch_entries(batch.location[row + 2 * ahead], batch.stack[row + 2 * ahead]);
      frames.prefetch_text(batch.location[row + ahead]);
    }
    if (row != batch.count) print_sample(writer, batch, row);
  }
}

void SamplePrinter::print(const model::Batch& batch) {
  prepare(batch);
  // So few that their text stays in the cache.
  const std::size_t rows = recording_.settings().stacks ? 256 : 1024;
  recording_.source().executor().for_each_in_order(
      batch.count / rows + 1,
      [&](std::size_t part) {
        const std::size_t end = std::min<std::size_t>((part + 1) * rows, batch.count + 1);
        print_rows(writers_.own(), batch, static_cast<std::uint32_t>(part * rows),
                   static_cast<std::uint32_t>(end));
      },
      [this](std::size_t) { writers_.own().out.flush(); });
}

}  // namespace perfhost::script
