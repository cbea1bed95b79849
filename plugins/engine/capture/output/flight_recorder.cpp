#include "engine/capture/output/flight_recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace perfhost::capture {

FlightRecorder::FlightRecorder(const kernel::Machine& machine, const Keeping& keeping,
                               RecordingFiles& files, std::span<const FunctionEntries> entries,
                               Hooks hooks)
    : keeping_(keeping),
      files_(files),
      hooks_(std::move(hooks)),
      recent_(machine, files.events(), keeping) {
  for (const auto& event : files.events()) {
    if (event.attributes.write_backward || (event.attributes.sample_type & PERF_SAMPLE_TIME) == 0)
      throw UsageError("--keep needs samples with times, and cannot go with --overwrite");
    // The first sample of a file would be charged with all that came before.
    if ((event.attributes.sample_type & PERF_SAMPLE_READ) != 0)
      throw UsageError("--keep cannot go with the modifier S, whose counts run from the start");
  }
  if (!entries.empty()) calls_.emplace(machine, entries, files.events().front().attributes);
  files.divert_to(&recent_);
}

FlightRecorder::~FlightRecorder() { files_.divert_to(nullptr); }

std::uint64_t FlightRecorder::start_for(std::uint64_t end) const {
  return end - std::min(end, keeping_.nanoseconds);
}

void FlightRecorder::ask_from(std::uint64_t start) {
  asked_start_ = std::min(asked_start_.value_or(start), start);
}

// A function that runs all the time must not fill the disk with the same samples. So a call that
// follows soon on another waits, and its file starts where the other's ended.
void FlightRecorder::note_calls() {
  if (!calls_) return;
  for (const auto& [pid, time] : calls_->take_calls()) {
    if (called_start_ || !hooks_.is_recorded(pid)) continue;
    called_start_ = std::max(start_for(time), last_write_for_call_);
  }
}

void FlightRecorder::attend(bool was_signalled) {
  if (was_signalled) ask_from(start_for(recent_.now()));
  note_calls();
  if (writing_.valid()) {
    if (writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    finish_writing();
  }
  if (!asked_start_ && !called_start_) return;
  const std::uint64_t now = recent_.now();
  if (called_start_ && start_for(now) >= last_write_for_call_) {
    ask_from(*called_start_);
    called_start_.reset();
    last_write_for_call_ = now;
  }
  if (!asked_start_) return;
  hooks_.flush();
  start_writing(now);
}

Excerpt FlightRecorder::take_excerpt(std::uint64_t start, std::uint64_t end) const {
  auto excerpt = recent_.excerpt(start);
  if (excerpt.is_cut_short) {
    const auto seconds = [](std::uint64_t time) { return static_cast<double>(time) / 1e9; };
    hooks_.warn(fmt::format(
        "the memory of --keep held only the last {:.2f} s of {:g} s: give it more, as in "
        "--keep 10s,1G, or sample less often",
        seconds(end - std::min(end, excerpt.start)), seconds(keeping_.nanoseconds)));
  }
  return excerpt;
}

void FlightRecorder::start_writing(std::uint64_t end) {
  auto excerpt = take_excerpt(std::exchange(asked_start_, std::nullopt).value_or(0), end);
  written_ = {files_.stamped_name()};
  writing_ = executor_.submit([this, excerpt = std::move(excerpt)]() mutable {
    const auto own = std::move(excerpt);  // Its memory goes as soon as it is written.
    OutputFile output(written_.path);
    const auto sink = files_.make_sink(output);
    own.write_to(*sink, files_.events());
    sink->finish();
    output.publish();
    written_.sampled_builds = sink->sampled_builds();
    written_.has_unidentified_code = !sink->sampled_unidentified_code().empty();
  });
}

// A full disk costs this file, and not those to come.
void FlightRecorder::finish_writing() {
  try {
    auto done = std::exchange(writing_, {});
    executor_.wait(done);
  } catch (const std::runtime_error& error) {
    return hooks_.warn(fmt::format("{} was not written: {}", written_.path, error.what()));
  }
  files_.add_to_series(written_.path);
  files_.note_sampled(written_.sampled_builds);
  hooks_.on_written(written_.path, written_.has_unidentified_code);
}

void FlightRecorder::note_end() {
  end_ = recent_.now();
  note_calls();
}

perfdata::Losses FlightRecorder::finish(const perfdata::Losses& in_all) {
  if (writing_.valid()) finish_writing();
  if (called_start_) ask_from(*called_start_);
  if (asked_start_) {
    start_writing(end_);
    finish_writing();
  }
  auto& sink = files_.sink();
  take_excerpt(start_for(end_), end_).write_to(sink, files_.events());
  // Those that the kernel had no chance to report are the last of all.
  const auto reported = recent_.reported_losses();
  return {sink.totals().lost_samples + in_all.samples - std::min(in_all.samples, reported.samples),
          sink.totals().lost_others + in_all.others - std::min(in_all.others, reported.others)};
}

}  // namespace perfhost::capture
