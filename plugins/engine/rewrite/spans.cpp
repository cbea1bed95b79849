#include "engine/rewrite/spans.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "engine/perfdata/encoder.hpp"
#include "engine/rewrite/record_feed.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "engine/sources/records/added_frames.hpp"

namespace perfhost::rewrite {
namespace {

using perfdata::Encoder;

using SampleKey = std::tuple<std::uint64_t, std::uint32_t, std::int32_t>;  // Time, event and tid.
using SpansBySource = std::multimap<SampleKey, const perfhost_span*>;

// Readers take only a clock's periods for nanoseconds.
perf_event_attr span_attributes(const std::vector<events::Event>& sources) {
  const auto with_stacks = std::ranges::find_if(sources, &events::Event::has_stacks);
  const auto& model = (with_stacks != sources.end() ? *with_stacks : sources.front()).attributes;
  perf_event_attr attributes{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK};
  attributes.sample_period = attributes.sample_id_all = 1;
  attributes.sample_type =
      PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
      PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
      PERF_SAMPLE_RAW |
      (model.sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_CGROUP));
  attributes.sample_regs_user = model.sample_regs_user;
  attributes.sample_stack_user = model.sample_stack_user;
  attributes.exclude_callchain_user = model.exclude_callchain_user;
  attributes.use_clockid = model.use_clockid;
  attributes.clockid = model.clockid;
  attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = attributes.task = 1;
  for (const auto& source : sources) {
    attributes.build_id |= source.attributes.build_id;
    attributes.mmap_data |= source.attributes.mmap_data;
  }
  return attributes;
}

struct SpanStack {
  std::uint16_t misc;
  std::uint64_t ip;
  std::vector<std::uint64_t> chain;

  // Counts the frames that a reader sees. The one that is then the innermost moves from its return
  // address into its call.
  void skip(std::uint32_t frames, bool shows_folded) {
    const bool hides_folded = !shows_folded && std::ranges::any_of(chain, sources::is_made_up);
    std::uint64_t context = PERF_CONTEXT_USER;
    bool is_hidden = false;
    for (auto entry = chain.begin(); entry != chain.end(); ++entry) {
      if (*entry >= PERF_CONTEXT_MAX) {
        context = *entry;
        is_hidden = hides_folded && context == PERF_CONTEXT_USER && entry != chain.begin() &&
                    entry[-1] == context;
      } else if (!is_hidden && frames-- == 0) {
        if (!sources::is_made_up(*entry)) --*entry;
        ip = *entry;
        misc = context == PERF_CONTEXT_KERNEL ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
        chain.insert(chain.erase(chain.begin(), entry), context);
        return;
      }
    }
  }
};

class SpanWriter final : public Stage {
 public:
  SpanWriter(const perfdata::Reader& reader, SpansBySource spans, bool shows_folded)
      : reader_(reader),
        order_(reader.metadata().order),
        attributes_(span_attributes(reader.metadata().events)),
        spans_(std::move(spans)),
        shows_folded_(shows_folded) {}

  const perf_event_attr& attributes() const { return attributes_; }
  static std::uint64_t id_of(std::size_t event) { return event + 1; }

  void take(const Item& item) override {
    const std::uint32_t type = item.record.type();
    if (type >= perfdata::first_tool_record) {
      // These two are about the events that are gone.
      if (type != perfdata::id_index_record && type != perfdata::event_update_record) pass(item);
      return;
    }
    pass_ended(item.time);
    type == PERF_RECORD_SAMPLE ? take_sample(item.record) : pass_with_new_trailer(item);
  }

  void finish() override { pass_ended(UINT64_MAX); }

 private:
  void pass_ended(std::uint64_t time) {
    for (auto next = running_.begin(); next != running_.end() && next->first <= time;
         next = running_.erase(next))
      pass({{next->second.data(), order_}, next->first});
  }

  void pass_with_new_trailer(const Item& item) {
    const auto& layout = reader_.events().layout_of(item.record);
    const auto trailer = layout.trailer(item.record);
    auto body = item.record.body().rest();
    body.remove_suffix(std::min(body.size(), layout.trailer_size()));
    Encoder out(order_);
    out.append(body).i32(trailer.pid).i32(trailer.tid).u64(trailer.time);
    out.i32(trailer.cpu).u32(0).u64(id_of(0));
    const auto record = out.record(item.record.type(), item.record.misc());
    pass({{record.data(), order_}, item.time});
  }

  void take_sample(kernel::Record sample) {
    const std::uint32_t event = reader_.events().event_of(sample);
    if (event == perfdata::EventIndex::unknown) return;
    const auto head = reader_.events().layout(event).head(sample);
    const auto [first, end] = spans_.equal_range({head.time, event, head.tid});
    for (auto each = first; each != end; ++each)
      running_.emplace(each->second->end, encode(*each->second, sample, head));
    spans_.erase(first, end);
  }

  std::string encode(const perfhost_span& span, kernel::Record sample,
                     const kernel::SampleHead& head) const {
    const auto tail = reader_.events().layout(span.source_event).tail(sample);
    SpanStack stack{sample.misc(), head.ip, {}};
    for (std::size_t index = 0; index < tail.call_chain.size(); ++index)
      stack.chain.push_back(tail.call_chain[index]);
    // With registers, readers find frames that the chain lacks.
    if (span.skipped_frames != 0 && !has(PERF_SAMPLE_REGS_USER))
      stack.skip(span.skipped_frames, shows_folded_);

    Encoder out(order_);
    out.u64(id_of(span.event)).u64(stack.ip).i32(head.pid).i32(head.tid).u64(span.end);
    out.u64(span.address).i32(head.cpu).u32(0).u64(span.nanoseconds).u64(stack.chain.size());
    for (const std::uint64_t entry : stack.chain) out.u64(entry);
    std::string payload(view(span.payload));
    payload.resize((payload.size() + 11) / 8 * 8 - 4);
    out.u32(payload.size()).append(payload);
    const auto& source = reader_.metadata().events[span.source_event].attributes;
    add_user_state(
        out, source.sample_regs_user == attributes_.sample_regs_user ? tail : kernel::SampleTail());
    if (has(PERF_SAMPLE_CGROUP)) out.u64(tail.cgroup);
    return out.record(PERF_RECORD_SAMPLE, stack.misc);
  }

  void add_user_state(Encoder& out, const kernel::SampleTail& tail) const {
    if (has(PERF_SAMPLE_REGS_USER))
      out.u64(tail.user_registers.abi).append(tail.user_registers.values.bytes());
    if (!has(PERF_SAMPLE_STACK_USER)) return;
    const std::size_t size = tail.user_stack.size() / 8 * 8;
    out.u64(size);
    if (size != 0) out.append(tail.user_stack.substr(0, size)).u64(size);
  }

  bool has(std::uint64_t field) const { return (attributes_.sample_type & field) != 0; }

  const perfdata::Reader& reader_;
  kernel::ByteOrder order_;
  perf_event_attr attributes_;
  SpansBySource spans_;
  bool shows_folded_;
  std::multimap<std::uint64_t, std::string> running_;  // Samples, by the end of their spans.
};

SpansBySource by_source(std::span<const perfhost_span> spans, const model::Catalog& catalog,
                        std::size_t event_count) {
  SpansBySource index;
  for (const auto& span : spans) {
    if (span.source_thread >= catalog.threads.size() || span.event >= event_count)
      throw Error("a span has an id that was never handed out");
    if (span.end < span.source_time) throw Error("a span ends before the time of its sample");
    const std::int32_t tid = catalog.threads[ThreadId(span.source_thread)].tid;
    index.emplace(SampleKey(span.source_time, span.source_event, tid), &span);
  }
  return index;
}

}  // namespace

void write_spans(const Host& host, const query::Recording& recording,
                 const perfhost_span_recording& content) {
  const auto* stored = sources::reader_of(recording.source());
  if (stored == nullptr || !stored->input().seekable || stored->metadata().is_pipe_format ||
      stored->metadata().events.empty())
    throw Error(recording.name() + " is no perf.data file: make one with `perfhost inject`");
  std::vector<events::Event> events;
  for (const auto* name = content.events; *name != nullptr; ++name)
    events.push_back({.ids = {SpanWriter::id_of(events.size())}, .name = *name});
  if (events.empty()) throw Error("a recording of spans needs an event");

  RecordFeed feed(host, perfdata::Input::open(stored->input().name, true));
  SpanWriter writer(
      feed.reader(),
      by_source({content.spans, content.span_count}, recording.catalog(), events.size()),
      recording.settings().runtime_frames);
  for (auto& event : events) event.attributes = writer.attributes();
  Output output(host, content.path, feed.reader().metadata().order);
  feed.copy_header(output);
  output.replace_events(std::move(events));
  output.make_rounds();
  writer.send_to(output);
  feed.play(writer, true, nullptr);
  writer.finish();
  output.finish();
}

}  // namespace perfhost::rewrite
