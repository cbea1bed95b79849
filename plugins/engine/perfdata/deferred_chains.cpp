#include "engine/perfdata/deferred_chains.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "engine/perfdata/encoder.hpp"

namespace perfhost::perfdata {
namespace {

using kernel::Record;

constexpr auto deferred_context = static_cast<std::uint64_t>(-640);
// A thread may sleep in the kernel for the whole recording.
constexpr std::size_t most_queued_bytes = 64 << 20;

// Older headers lack defer_callchain and defer_output.
constexpr std::size_t flags_offset = offsetof(perf_event_attr, read_format) + 8;
constexpr std::uint64_t deferring_flags = std::uint64_t{3}
                                          << (std::endian::native == std::endian::little ? 38 : 24);

std::uint64_t flags_of(const perf_event_attr& attributes) {
  return kernel::load<std::uint64_t>(reinterpret_cast<const char*>(&attributes) + flags_offset,
                                     kernel::ByteOrder::native);
}

}  // namespace

bool defers_chains(const perf_event_attr& attributes) {
  return (flags_of(attributes) & deferring_flags) != 0;
}

perf_event_attr without_deferring(perf_event_attr attributes) {
  const std::uint64_t flags = flags_of(attributes) & ~deferring_flags;
  std::memcpy(reinterpret_cast<char*>(&attributes) + flags_offset, &flags, sizeof(flags));
  return attributes;
}

DeferredChains::Entry& DeferredChains::push(Entry entry) {
  queued_bytes_ += entry.bytes.size() + sizeof(entry);
  return queue_.emplace_back(std::move(entry));
}

// The mark and the cookie go, whether or not the thread has the frames for them.
void DeferredChains::join(Entry& entry, const Thread& thread) const {
  const Record sample(entry.bytes.data(), order_);
  const auto chain = events_.layout(events_.event_of(sample)).tail(sample).call_chain.bytes();
  auto frames = std::string_view(thread.last_frames);
  if (std::exchange(entry.cookie, std::nullopt) != thread.last_cookie) frames = {};
  frames = frames.substr(0, (kernel::largest_record_size - sample.size()) / 8 * 8);
  Encoder joined(order_);
  joined.append(chain.substr(0, chain.size() - 16));
  if (!frames.empty()) joined.u64(PERF_CONTEXT_USER).append(frames);
  const auto body = sample.body().rest();
  entry.bytes = Encoder(order_)
                    .append({body.begin(), chain.begin() - 8})
                    .u64(joined.bytes().size() / 8)
                    .append(joined.bytes())
                    .append({chain.end(), body.end()})
                    .record(PERF_RECORD_SAMPLE, sample.misc());
}

void DeferredChains::release(Thread& thread) {
  for (auto* entry : std::exchange(thread.waiting, {})) {
    queued_bytes_ -= entry->bytes.size();
    join(*entry, thread);
    queued_bytes_ += entry->bytes.size();
  }
  for (auto& entry : std::exchange(thread.parked, {})) {
    join(entry, thread);
    push(std::move(entry));
  }
}

void DeferredChains::add_sample(Record sample, std::uint64_t time) {
  const std::uint32_t event = events_.event_of(sample);
  if (event == EventIndex::unknown) return;
  const auto& layout = events_.layout(event);
  const auto chain = layout.tail(sample).call_chain;
  Entry entry{time, {sample.data(), sample.size()}};
  if (chain.size() >= 2 && chain[chain.size() - 2] == deferred_context) {
    entry.cookie = chain[chain.size() - 1];
    auto& thread = threads_[layout.head(sample).tid];
    if (entry.cookie != thread.last_cookie)
      return thread.waiting.push_back(&push(std::move(entry)));
    join(entry, thread);  // It came between the record and the return.
  }
  push(std::move(entry));
}

void DeferredChains::add_frames(Record record) {
  auto& thread = threads_[events_.layout_of(record).trailer(record).tid];
  auto body = record.body();
  thread.last_cookie = body.u64();
  thread.last_frames = body.words(body.u64()).bytes();
  release(thread);
}

void DeferredChains::park_first() {
  auto& first = queue_.front();
  const Record sample(first.bytes.data(), order_);
  auto& thread = threads_[events_.layout(events_.event_of(sample)).head(sample).tid];
  thread.waiting.erase(thread.waiting.begin());
  queued_bytes_ -= first.bytes.size() + sizeof(first);
  thread.parked.push_back(std::move(first));
  queue_.pop_front();
}

void DeferredChains::add(std::span<const TimedRecord> records) {
  for (const auto& [time, bytes] : records) {
    const Record record(bytes, order_);
    if (record.type() == PERF_RECORD_SAMPLE) {
      add_sample(record, time);
    } else if (record.type() == deferred_chain_record) {
      add_frames(record);
    } else {
      if (record.type() == PERF_RECORD_EXIT) {
        if (auto ended = threads_.extract(kernel::TaskRecord::parse(record).tid))
          release(ended.mapped());
      }
      push({time, {bytes, record.size()}});
    }
  }
}

void DeferredChains::finish() {
  for (auto& [tid, thread] : std::exchange(threads_, {})) release(thread);
}

std::span<const TimedRecord> DeferredChains::take() {
  taken_.clear();
  batch_.clear();
  while (!queue_.empty() && (!queue_.front().cookie || queued_bytes_ > most_queued_bytes)) {
    if (queue_.front().cookie) {
      park_first();
      continue;
    }
    queued_bytes_ -= queue_.front().bytes.size() + sizeof(Entry);
    taken_.push_back(std::move(queue_.front()));
    queue_.pop_front();
  }
  for (const auto& entry : taken_) batch_.push_back({entry.time, entry.bytes.data()});
  return batch_;
}

}  // namespace perfhost::perfdata
