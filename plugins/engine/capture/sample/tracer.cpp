#include "engine/capture/sample/tracer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <system_error>

#include "engine/sources/hardware-trace/decoder.hpp"

namespace perfhost::capture {
namespace {

constexpr std::size_t usual_ring_bytes = 4 << 20;

// Nothing without a clock. The ticks have all 64 bits, so the words about wrapping are zero.
std::string make_time_conversion(const perfhost_trace_clock& clock) {
  if (clock.multiplier == 0) return {};
  kernel::ByteWriter body;
  body.u64(clock.shift).u64(clock.multiplier).u64(clock.zero).u64(0).u64(0);
  body.append(std::string_view("\1\0\0\0\0\0\0\0", 8));  // The zero is valid.
  return kernel::make_record(perfdata::time_conversion_record, 0, body.bytes());
}

}  // namespace

Tracer::Tracer(const TraceRequest& request, const Sampler& sampler, RecordingFiles& files,
               Warn warn)
    : request_(request), files_(files), warn_(std::move(warn)) {
  for (const auto& writer : sampler.writers_of(request.event)) {
    const auto shared = std::ranges::find(
        rings_, writer.ring, [](const Ring& ring) { return ring.writers.front().ring; });
    (shared != rings_.end() ? *shared : rings_.emplace_back()).writers.push_back(writer);
  }
  if (rings_.empty()) throw Error("the process to be traced has ended");
  map_rings();
  files_.announce_trace(make_info(sampler.requests()[request.event]));
}

void Tracer::map_rings() {
  const auto mode = request_.is_drained() ? kernel::RingBuffer::Mode::drained
                                          : kernel::RingBuffer::Mode::overwritten;
  const std::size_t record_size = request_.decoder->table.record_size;
  for (auto pages = request_.pages.value_or(usual_ring_bytes / kernel::page_size());; pages /= 2) {
    try {
      for (auto& [writers, area] : rings_) {
        area = std::make_unique<kernel::TraceRing>(*writers.front().counter, *writers.front().ring,
                                                   pages, mode, record_size);
      }
      return;
    } catch (const std::system_error& error) {
      if (error.code().value() != EPERM && error.code().value() != ENOMEM) throw;
      if (request_.pages || pages == 1 || pages / 2 * kernel::page_size() < request_.sample_bytes) {
        throw Error(fmt::format(
            "there is no locked memory for traces of {} pages: use a smaller -m,PAGES, or raise "
            "'ulimit -l'",
            pages));
      }
      for (auto& ring : rings_) ring.area.reset();
    }
  }
}

std::string Tracer::make_info(const events::EventRequest& event) const {
  auto setup = request_.setup(event.given_config);
  const auto [zero, multiplier, shift] =
      kernel::TickClock::of(*rings_.front().writers.front().ring);
  setup.clock = {zero, multiplier, shift};
  if (multiplier == 0 && request_.is_per_cpu) {
    warn_(
        "the kernel does not say how the trace's clock runs, so only --per-thread can tell threads "
        "apart");
  }
  std::array<std::uint64_t, 512> words{};
  auto count = static_cast<std::uint32_t>(words.size());
  request_.decoder->call(&perfhost_decoder::write_info, &setup, &event.attributes, words.data(),
                         &count);
  kernel::ByteWriter body;
  body.u32(request_.decoder->info_type).u32(0);
  for (const std::uint64_t word : words | std::views::take(count)) body.u64(word);
  return make_time_conversion(setup.clock) +
         kernel::make_record(perfdata::auxtrace_info_record, 0, body.bytes());
}

void Tracer::write(const Ring& ring, kernel::TraceRing::Data data) {
  if (data.bytes.empty()) return;
  const auto read_clock = request_.decoder->table.read_clock;
  const auto& site = ring.writers.front().site;
  data.bytes.append(-data.bytes.size() % 8, '\0');
  kernel::ByteWriter body;
  body.u64(data.bytes.size()).u64(data.offset).u64(read_clock != nullptr ? read_clock() : 0);
  body.u32(static_cast<std::uint64_t>(&ring - rings_.data()));
  body.i32(request_.is_per_cpu ? kernel::any_thread : site.tid).i32(site.cpu);
  files_.write_trace(kernel::make_record(perfdata::auxtrace_record, 0, body.bytes()), data.bytes);
}

void Tracer::resume(const Ring& ring) const {
  if (!is_running_) return;
  for (const auto& writer : ring.writers) writer.counter->enable();
}

void Tracer::drain() {
  if (!request_.is_drained()) return;
  for (auto& ring : rings_) {
    auto data = ring.area->drain();
    // The kernel disables an event whose ring is full.
    if (!data.bytes.empty()) resume(ring);
    write(ring, std::move(data));
  }
}

void Tracer::take_snapshot() {
  has_snapshot_ = true;
  for (const auto& ring : rings_) {
    for (const auto& writer : ring.writers) writer.counter->disable();
  }
  for (const auto& ring : rings_) write(ring, ring.area->snapshot(request_.snapshot_bytes));
  for (const auto& ring : rings_) resume(ring);
}

void Tracer::finish() {
  is_running_ = false;
  if (request_.takes_last_snapshot) take_snapshot();
  if (request_.takes_snapshots && !has_snapshot_) {
    warn_("no snapshot was taken, so the recording has no trace: send SIGUSR2, or use -Se");
  }
}

}  // namespace perfhost::capture
