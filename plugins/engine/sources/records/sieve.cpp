#include "engine/sources/records/sieve.hpp"

namespace perfhost::sources {

using kernel::ByteOrder;
using kernel::Record;
using model::RunningSums;

std::uint64_t Sieve::digest_of_tail(std::uint64_t start, Record sample, std::uint32_t event) const {
  const auto tail = events_.layout(event).tail(sample);
  if (settings_.stacks && (!tail.user_stack.empty() || stacks_.has_calls_in_branches(event, tail)))
    return RunningSums::no_digest;
  return StackBuilder::digest_of(digest_with(start, stacks_.link_of(event, tail)), tail.call_chain);
}

// With the byte order a constant, reading a field is one load.
template <ByteOrder Order>
std::span<Sieve::Sample> Sieve::list(const Slice& slice) {
  std::size_t count = 0;
  for (const auto& stretch : slice.stretches) count += stretch.samples;
  samples_.resize(std::max(samples_.size(), count));
  auto* next = samples_.data();
  for (std::uint32_t index = 0; index < slice.stretches.size(); ++index) {
    const auto& stretch = slice.stretches[index];
    if (stretch.samples == 0) continue;
    const auto& setting = slice.settings[index];
    const auto layout = events_.layout(stretch.event);
    const bool has_stack = (settings_.stacks || stacks_.folds(setting.spaces)) && layout.has_tail();
    const std::uint64_t start =
        digest_with(StackBuilder::digest_of(setting.spaces), pack(stretch.event, setting.thread));
    stretch.for_each_sample(Order, [&](Record sample) {
      std::uint64_t digest = digest_with(start + sample.mode() * golden_ratio, layout.ip(sample));
      if (has_stack) {
        digest = layout.tail_is_call_chain()
                     ? StackBuilder::digest_of(digest, layout.lone_call_chain(sample))
                     : digest_of_tail(digest, sample, stretch.event);
      }
      sums_.prefetch(digest);
      *next++ = {sample.data(), index, 0, digest, layout.period(sample), layout.time(sample)};
    });
    if (setting.kind == Slice::Setting::Kind::gains) next[-1].digest = RunningSums::no_digest;
  }
  return std::span(samples_).first(count);
}

void Sieve::distinguish(const Slice& slice, std::span<Sample> samples) {
  columns_.resize(static_cast<std::uint32_t>(samples.size()));
  for (std::size_t row = 0; row < samples.size(); ++row) {
    const std::uint32_t event = columns_.event[row] = slice.stretches[samples[row].stretch].event;
    const auto head = events_.layout(event).head({samples[row].bytes, order_});
    columns_.thread[row] = slice.settings[samples[row].stretch].thread;
    columns_.cpu[row] = head.cpu;
    columns_.time[row] = head.time;
    columns_.period[row] = head.period;
    columns_.ip[row] = head.ip;
  }
  distinctions_.assign(samples.size(), 0);
  settings_.distinguish(columns_, distinctions_);
  for (std::size_t row = 0; row < samples.size(); ++row) {
    auto& digest = samples[row].digest;
    // The highest bits of a digest choose its place.
    if (digest != RunningSums::no_digest)
      digest = digest_with(digest, distinctions_[row] & UINT32_MAX) ^ distinctions_[row] >> 32;
    sums_.prefetch(digest);
  }
}

std::span<Sieve::Sample> Sieve::sift(const Slice& slice) {
  const auto samples = order_ == ByteOrder::native ? list<ByteOrder::native>(slice)
                                                   : list<ByteOrder::swapped>(slice);
  if (settings_.distinguish) distinguish(slice, samples);
  std::size_t passed = 0;
  for (const auto& sample : samples) {
    if (!sums_.keep(sample.digest, sample.period, sample.time)) samples[passed++] = sample;
  }
  return samples.first(passed);
}

}  // namespace perfhost::sources
