#include "generation.hpp"

#include "engine/symbols/store/jit_log.hpp"
#include "frontend/workflows/reading.hpp"

namespace perfhost::agent {

Generation::Generation(const Setup& setup, const Parcel& present, Generation* earlier)
    : held_files_(present.held_files),
      rewriter_(setup.machine, setup.stream.events,
                {.off_cpu = setup.off_cpu,
                 .held_files = held_files_.get(),
                 .host = setup.host,
                 .link = setup.stream.link}),
      jit_log_(embedded::jit_log_start),
      recording_(make_source(setup)),
      namer_(recording_, setup.labels, std::bind_front(&ProcessCgroups::find, &setup.cgroups)) {
  sum_rewritten();  // This starts the source.
  jit_log_ += present.jit_log;
  source_->extend_jit_log(jit_log_);
  kernel::for_each_record(present.records, [this](kernel::Record record) {
    rewriter_.play(record, rewriter_.index().time_of(record), rewritten_);
  });
  if (earlier != nullptr) rewriter_.take_waits_from(earlier->rewriter_);
  rewritten_ += rewriter_.names();
  sum_rewritten();
  first_threads_ = recording_.catalog().threads.size();
  first_files_ = recording_.catalog().files.size();
}

std::unique_ptr<sources::LiveSource> Generation::make_source(const Setup& setup) {
  auto settings = frontend::with_settings(setup.host, setup.stream.settings);
  settings.paths.held = held_files_.get();
  const auto supply = [this](std::string& records) {
    std::swap(records, rewritten_);
    return !records.empty();
  };
  auto source = std::make_unique<sources::LiveSource>(
      setup.host, settings, rewriter_.stored_events(), setup.stream.features, supply);
  source_ = source.get();
  return source;
}

void Generation::sum_rewritten() {
  while (const auto* batch = recording_.next()) {
    for (std::uint32_t row = 0; row < batch->count; ++row) namer_.sum(*batch, row, sums_);
  }
  recording_.names().name_all();  // Before anybody can write over the programs.
}

void Generation::play(const Parcel& parcel) {
  if (!parcel.jit_log.empty()) source_->extend_jit_log(jit_log_ += parcel.jit_log);
  kernel::for_each_record(parcel.records, [this](kernel::Record record) {
    rewriter_.play(record, rewriter_.index().time_of(record), rewritten_);
  });
  rewriter_.end_round(rewritten_);
  sum_rewritten();
}

void Generation::end_waits(std::uint64_t time) {
  rewriter_.settle(time, rewritten_);
  sum_rewritten();
}

void Generation::move_sums_to(windows::WindowSums& window) { namer_.name(sums_.take(), window); }

// Only 2048 of a package's files can be held, and as many others.
bool Generation::is_crowded() const {
  constexpr std::size_t most_new_threads = 30'000;
  constexpr std::size_t most_new_files = 1'000;
  const auto& catalog = recording_.catalog();
  return catalog.threads.size() > first_threads_ + most_new_threads ||
         catalog.files.size() > first_files_ + most_new_files;
}

}  // namespace perfhost::agent
