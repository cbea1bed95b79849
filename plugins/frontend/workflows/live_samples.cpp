#include "frontend/workflows/live_samples.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "engine/capture/sample/existing_state.hpp"
#include "engine/perfdata/encoder.hpp"

namespace perfhost::frontend {
namespace {

using kernel::FileDescriptor;

constexpr std::uint64_t whole_sample = 1024;
constexpr std::uint64_t faded_sample = whole_sample / 70;  // (7/8) ^ fading_refreshes.

FileDescriptor checked(int descriptor) {
  if (descriptor < 0) kernel::throw_errno("cannot make a file in memory");
  return FileDescriptor(descriptor);
}

// The two share their position.
FileDescriptor duplicate(const FileDescriptor& file) {
  return checked(fcntl(file.get(), F_DUPFD_CLOEXEC, 0));
}

void seek_to_start(const FileDescriptor& file) {
  if (lseek(file.get(), 0, SEEK_SET) != 0) kernel::throw_errno("lseek");
}

void empty(const FileDescriptor& file) {
  if (ftruncate(file.get(), 0) != 0) kernel::throw_errno("ftruncate");
  seek_to_start(file);
}

model::ReadSettings for_watching(model::ReadSettings settings) {
  settings.other_records = true;  // The mark that ends a round says when to stop reading.
  settings.keeps_rejected = true;
  settings.downloads = false;  // One would freeze the display.
  settings.advice = model::Advice::none;
  return settings;
}

bool ends_round(const model::Batch& batch) {
  return !batch.others.empty() &&
         kernel::Record(batch.others.back().bytes, kernel::ByteOrder::native).type() ==
             perfdata::finished_round_record;
}

}  // namespace

LiveSamples::LiveSamples(const Host& host, const kernel::Machine& machine, const Stream& stream)
    : rewriter_(machine, stream.events, {}),
      channel_(checked(memfd_create("samples", MFD_CLOEXEC))),
      writer_(duplicate(channel_), perfdata::Writer::Layout::pipe, rewriter_.stored_events(),
              stream.features),
      recording_(host, begin_stream(), for_watching(stream.settings)) {
  if (recording_.has_details()) recording_.ask_for_details();
  read_round();
  add(capture::ExistingState(machine, stream.events)
          .describe_kernel_symbols(rewriter_.kernel_symbols()));
}

perfdata::Input LiveSamples::begin_stream() {
  writer_.write_records(
      perfdata::Encoder(kernel::ByteOrder::native).record(perfdata::finished_init_record));
  writer_.end_round();
  seek_to_start(channel_);
  return {.name = "the live profile", .file = duplicate(channel_), .in_stored_order = true};
}

void LiveSamples::add(std::string_view records) {
  constexpr std::size_t round_size = 1 << 20;
  while (!records.empty()) {
    const kernel::Record record(records.data(), kernel::ByteOrder::native);
    rewriter_.play(record, rewriter_.time_of(record), rewritten_);
    records.remove_prefix(record.size());
    if (!records.empty() && rewritten_.size() < round_size) continue;
    writer_.write_records(rewritten_);
    writer_.end_round();
    rewritten_.clear();
    seek_to_start(channel_);
    read_round();
  }
}

// To read past its end would end the recording.
void LiveSamples::read_round() {
  for (bool is_done = false; !is_done;) {
    const auto* batch = recording_.next();
    if (batch == nullptr) throw Error("the kernel has written a record that cannot be read");
    sum(*batch);
    is_done = ends_round(*batch);
  }
  empty(channel_);
}

void LiveSamples::sum(const model::Batch& batch) {
  if (batch.count == 0) return;
  const auto contexts =
      sample_keys_ ? sample_keys_->contexts_of(batch) : std::span<const grouping::TupleId>();
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    const grouping::TupleId distinction = contexts.empty() ? 0 : contexts[row];
    distinctions_ = std::max(distinctions_, distinction);
    next_.add(batch, row, distinction, {batch.period[row] * whole_sample, whole_sample});
  }
}

void LiveSamples::refresh(bool drops_older) {
  ++age_;
  shown_ = std::exchange(next_, {});
  if (drops_older) return;
  for (std::uint32_t row = 0; row < shown_.examples().count; ++row) {
    const auto [period, samples] = shown_.weights()[row];
    const Weight left{period - period / 8, samples - samples / 8};
    if (left.samples > faded_sample)
      next_.add(shown_.examples(), row, shown_.distinction(row), left);
  }
}

void LiveSamples::distinguish_by(const std::vector<grouping::KeyProvider>& keys) {
  sample_keys_.reset();
  if (keys.empty()) return;
  sample_keys_.emplace(keys, recording_);
  shown_ = {};
  next_ = {};
}

LiveSamples::Size LiveSamples::size() const {
  const auto& catalog = recording_.catalog();
  // Each figure is a rough cost, with that of the tables that it indexes.
  return {
      128 * (catalog.threads.size() + catalog.locations.size() + distinctions_) +
          24 * catalog.stacks.size() + 1024 * catalog.files.size(),
      static_cast<std::size_t>(std::ranges::count(catalog.files, true, &model::File::was_hit))};
}

std::uint64_t LiveSamples::unit() const { return whole_sample; }

// An event has its place on the display before it has samples.
std::vector<bool> LiveSamples::sampled_events() {
  std::vector<bool> sampled;
  for (const auto& event : recording_.events()) {
    const auto& attributes = event.attributes;
    sampled.push_back(sampled.empty() || attributes.type != PERF_TYPE_SOFTWARE ||
                      attributes.config != PERF_COUNT_SW_DUMMY);
  }
  return sampled;
}

}  // namespace perfhost::frontend
