#include "heap_recording.hpp"

#include <algorithm>
#include <array>

#include "engine/perfdata/feature_index.hpp"
#include "engine/perfdata/reader.hpp"
#include "engine/rewrite/output.hpp"
#include "engine/sources/records/added_frames.hpp"
#include "heap_measures.hpp"

namespace perfhost::profiling {
namespace {

using kernel::ByteWriter;
using kernel::Record;

// A call chain without its innermost frames.
struct Chain {
  Chain(const kernel::Words& whole, std::uint32_t depth) {
    std::size_t index = 0;
    for (bool is_context = false; index < whole.size(); ++index) {
      const bool was_context = std::exchange(is_context, whole[index] >= PERF_CONTEXT_MAX);
      if (is_context && !was_context) words.clear();
      if (is_context) {
        words.push_back(whole[index]);
      } else if (depth-- == 0) {
        break;
      }
    }
    if (index == whole.size()) return;
    // The first is not taken for a return address, so it must lie inside the call.
    ip = sources::is_made_up(whole[index]) ? whole[index] : whole[index] - 1;
    words.push_back(ip);
    while (++index < whole.size()) words.push_back(whole[index]);
  }

  std::uint64_t ip = 0;
  std::vector<std::uint64_t> words;
};

class HeapWriter {
 public:
  HeapWriter(const Host& host, const perfdata::Reader& reader, const std::string& path)
      : reader_(reader), output_(host, path, kernel::ByteOrder::native) {
    output_.make_rounds();
    add_events();
    copy_features();
  }

  // Each record ends as those of our events do.
  void copy(Record record, std::uint64_t time) {
    const std::uint32_t event = reader_.events().event_of(record);
    const auto& layout =
        reader_.events().layout(event != perfdata::EventIndex::unknown ? event : 0);
    const auto origin = layout.trailer(record);
    auto body = record.body().rest();
    body.remove_suffix(std::min(body.size(), layout.trailer_size()));
    write(record.type(), record.misc(),
          ByteWriter().append(body).i32(origin.pid).i32(origin.tid).u64(time).u64(first_id_));
  }

  void add(const kernel::SampleHead& head, const Chain& chain, const Ledger::Block& block) {
    const std::array counts = {true, block.is_live_at_peak, block.is_live_at_end};
    for (std::size_t measure = 0; measure < counts.size(); ++measure) {
      if (!counts.at(measure)) continue;
      ByteWriter body;
      body.u64(first_id_ + measure).u64(chain.ip).i32(head.pid).i32(head.tid).u64(head.time);
      body.u64(block.weight).u64(chain.words.size());
      for (const std::uint64_t word : chain.words) body.u64(word);
      write(PERF_RECORD_SAMPLE,
            sources::is_made_up(chain.ip) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, body);
    }
  }

  void finish() { output_.finish(); }

 private:
  void write(std::uint32_t type, std::uint16_t misc, const ByteWriter& body) {
    const auto record = kernel::make_record(type, misc, body.bytes());
    output_.take({{record.data(), kernel::ByteOrder::native}});
  }

  void add_events() {
    std::vector<std::uint64_t> earlier_ids;  // Records of losses name them.
    for (const auto& event : reader_.metadata().events)
      earlier_ids.insert(earlier_ids.end(), event.ids.begin(), event.ids.end());
    for (const std::uint64_t id : earlier_ids) first_id_ = std::max(first_id_, id + 1);

    for (std::size_t measure = 0; measure < heap_measures.size(); ++measure) {
      events::Event event{.ids = {first_id_ + measure},
                          .name = std::string(heap_measures.at(measure).event)};
      auto& attributes = event.attributes;
      attributes.size = sizeof(attributes);
      attributes.type = PERF_TYPE_SOFTWARE;
      attributes.config = PERF_COUNT_SW_BPF_OUTPUT;  // As perf does for samples that it makes.
      attributes.sample_period = attributes.sample_id_all = attributes.use_clockid = 1;
      attributes.exclude_kernel = attributes.exclude_hv = 1;
      attributes.clockid = CLOCK_MONOTONIC;
      attributes.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                               PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
      if (measure == 0) {
        attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = 1;
        attributes.task = attributes.ksymbol = 1;
        event.ids.insert(event.ids.end(), earlier_ids.begin(), earlier_ids.end());
      }
      output_.add_event(std::move(event));
      write(perfdata::event_update_record, 0,
            ByteWriter().u64(perfdata::event_update_unit).u64(first_id_ + measure).text("bytes"));
    }
  }

  void copy_features() {
    const auto& input = reader_.input();
    for (const auto& [feature, section] : read_feature_index(input, reader_.metadata())) {
      if (feature == perfdata::Feature::tracing_data) continue;
      std::string bytes(section.size, '\0');
      bytes.resize(input.file.read_at(bytes, section.offset));
      output_.add_feature(feature, std::move(bytes));
    }
  }

  const perfdata::Reader& reader_;
  rewrite::Output output_;
  std::uint64_t first_id_ = 1;
};

// The blocks are in time order, and no thread has two at one time.
const Ledger::Block* block_of(const kernel::SampleHead& head,
                              std::span<const Ledger::Block> blocks) {
  for (const auto& block :
       std::ranges::equal_range(blocks, head.time, {}, &Ledger::Block::allocated)) {
    if (block.tid == head.tid) return &block;
  }
  return nullptr;
}

}  // namespace

void write_heap_recording(const Host& host, const std::string& calls, const std::string& path,
                          std::span<const Ledger::Block> blocks,
                          std::span<const std::uint32_t> depths) {
  perfdata::Reader reader(perfdata::Input::open(calls, true));
  HeapWriter writer(host, reader, path);
  for (auto batch = reader.next(); !batch.empty(); batch = reader.next()) {
    for (const auto& timed : batch) {
      const Record record(timed.bytes, kernel::ByteOrder::native);
      if (record.type() != PERF_RECORD_SAMPLE) {
        if (record.type() < perfdata::first_tool_record) writer.copy(record, timed.time);
        continue;
      }
      // Only the first event has stacks.
      if (reader.events().event_of(record) != 0) continue;
      const auto& layout = reader.events().layout(0);
      const auto head = layout.head(record);
      if (const auto* block = block_of(head, blocks)) {
        const std::uint32_t depth = depths[static_cast<std::size_t>(block - blocks.data())];
        writer.add(head, {layout.tail(record).call_chain, depth}, *block);
      }
    }
  }
  writer.finish();
}

}  // namespace perfhost::profiling
