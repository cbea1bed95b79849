#include "detailed_printer.hpp"

#include "engine/dump/record_text.hpp"

namespace perfhost::script {

DetailedPrinter::EventStyle& DetailedPrinter::style_of(std::uint32_t event_id) {
  const auto& recorded = recording_.events();
  while (events_.size() <= event_id) {
    events_.push_back({style_.layout_of(recorded[events_.size()], name_width_.of(recorded))});
  }
  return events_[event_id];
}

void DetailedPrinter::add_start(const EventStyle& style, const model::Batch& batch,
                                std::uint32_t row) {
  const auto& catalog = recording_.catalog();
  const auto& thread = catalog.threads[batch.thread[row]];
  const bool has_state =
      style_.shows_cpu_state &&
      recording_.events()[batch.event[row]].attributes.type == PERF_TYPE_TRACEPOINT;
  start_.add(text_, style, thread.name, {thread.pid, thread.tid, batch.cpu[row], batch.time[row]},
             PERF_RECORD_SAMPLE, catalog.locations[batch.location[row]].mode,
             has_state ? view(batch.details.payload[row]) : std::string_view());
}

void DetailedPrinter::print_sample(const model::Batch& batch, std::uint32_t row) {
  if (extras_.choice != nullptr && !extras_.choice->accepts(recording_, batch, row)) return;
  auto& style = style_of(batch.event[row]);
  const Fields fields = style.fields;
  if (style.frames == nullptr) {
    style_.fields.check(recording_.events()[batch.event[row]]);
    style.frames = &frames_
                        .try_emplace({fields.to_ullong(), style.shows_stacks}, recording_, style_,
                                     fields, style.shows_stacks)
                        .first->second;
  }
  const auto& keys = style_.fields.keys_for(recording_.events()[batch.event[row]]);
  if (fields.none() && keys.empty()) return;
  auto& out = extras_.files != nullptr ? extras_.files->for_sample_of(batch.event[row]) : out_;
  add_start(style, batch, row);
  if (fields[period]) text_.add(FMT_COMPILE("{:10} "), batch.period[row]);
  text_.add(style.name);
  for (const auto& name : keys) keys_.add(text_, name, batch, row);
  details_.add_before_code(text_, fields, batch, row);
  if (style.shows_stacks || fields[ip]) style.frames->prepare_sample(batch, row);
  if (style.shows_stacks) {
    text_.add("\n");
    out.add(text_.take());
    style.frames->for_each_piece(batch, row, [&](auto piece) { out.add_lasting(piece); });
  } else if (fields[ip]) {
    const auto rest = style.frames->at(batch.location[row]);
    text_.add(FMT_COMPILE(" {:16x}"), batch.ip[row]);
    text_.add(rest.substr(0, rest.size() - 1));  // The line goes on.
  }
  details_.add_after_code(text_, fields, batch, row);
  text_.add("\n");
  details_.add_under_line(text_, fields, batch, row);
  if (fields[metric] && extras_.metrics) {
    for (const auto& line : extras_.metrics->lines_after(batch, row)) {
      add_start(style, batch, row);
      text_.add(line);
    }
  }
  out.add(text_.take());
}

void DetailedPrinter::print_other(const model::OtherRecord& other) {
  if (other.trace_error) return out_.add(other.trace_error->text());
  if (!other.record || !extras_.records.contains(other.record->type())) return;
  const auto record = *other.record;
  if (record.type() >= perfdata::first_tool_record) return out_.add(dump::describe_record(record));

  auto origin = other.origin;
  const auto subject = subject_of(other, recording_.catalog());
  if (!recording_.events().front().attributes.sample_id_all) origin = {subject.pid, subject.tid, 0};
  if (!extras_.cpus.empty() && !std::ranges::binary_search(extras_.cpus, origin.cpu)) return;
  if (other.event != no_id)
    start_.add(text_, style_of(other.event), subject.name, origin, record.type(), record.misc());
  text_.add(dump::describe_record(record));
  out_.add(text_.take());
}

void DetailedPrinter::print(const model::Batch& batch) {
  keys_.start_batch();
  std::uint32_t row = 0;
  for (const auto& other : batch.others) {
    for (; row < other.next_row; ++row) print_sample(batch, row);
    print_other(other);
  }
  for (; row < batch.count; ++row) print_sample(batch, row);
}

void DetailedPrinter::flush() {
  out_.flush();
  if (extras_.files != nullptr) extras_.files->flush();
}

}  // namespace perfhost::script
