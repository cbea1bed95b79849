#include "engine/capture/output/recording_files.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/options.hpp>
#include <utility>

#include "engine/capture/output/earlier_recording.hpp"
#include "engine/capture/output/recent_records.hpp"
#include "support/units.hpp"

namespace perfhost::capture {

Rotation Rotation::parse(std::string_view text) {
  Rotation rotation;
  for (const auto& word : split_list(text)) {
    // Only its case tells minutes from megabytes.
    const auto unit = word.substr(std::min(word.find_first_not_of("0123456789"), word.size()));
    if (word == "signal") {
      rotation.on_signal = true;
    } else if (unit.size() == 1 && unit.find_first_of("smhd") == 0) {
      rotation.time = std::chrono::seconds(
          std::min<std::uint64_t>(parse_duration(word) / nanoseconds_a_second, INT32_MAX));
    } else if (unit.find_first_of("BKMGT") == 0) {
      rotation.bytes = parse_size(word);
    } else {
      throw Error("expected signal, a size such as 100M or a time such as 30s, not '" + word + "'");
    }
  }
  return rotation;
}

void FileSettings::check() const {
  if (most_files != 0 && !rotation.is_on() && !keeping.is_on())
    throw UsageError("--switch-max-files needs --switch-output or --keep");
  if (!keeping.function.empty() && !keeping.is_on()) throw UsageError("--write-on needs --keep");
  if (keeping.is_on() && (appends || rotation.is_on() || most_bytes != 0))
    throw UsageError("--keep cannot be combined with --append, --switch-output or --max-size");
  if (appends && (compression_level != 0 || stamps_names || rotation.is_on())) {
    throw UsageError(
        "--append cannot be combined with -z, --switch-output or --timestamp-filename");
  }
}

RecordingFiles::RecordingFiles(const kernel::Machine& machine, const FileSettings& settings,
                               std::unique_ptr<OutputFile> first, std::vector<events::Event> events,
                               perfdata::Features features, bool has_many_writers)
    : machine_(machine),
      settings_(settings),
      events_(std::move(events)),
      features_(std::move(features)),
      has_many_writers_(has_many_writers),
      // A round promises that nothing older follows, but an overwritten buffer comes last of all.
      has_rounds_(std::ranges::none_of(
          events_, [](const auto& event) { return event.attributes.write_backward != 0; })),
      output_(std::move(first)) {
  if (output_->is_stream() &&
      (settings.appends || settings.stamps_names || settings.rotation.is_on())) {
    throw UsageError("--append, --switch-output and --timestamp-filename need a regular file");
  }
  if (output_->is_stream() && settings.keeping.is_on())
    throw UsageError("--keep needs a regular file");
  std::optional<EarlierRecording> earlier;
  std::error_code absent;
  if (settings.appends && std::filesystem::file_size(settings.path, absent) != 0 && !absent) {
    earlier.emplace(machine, settings.path, events_);
  }
  sink_ = std::make_unique<RecordSink>(
      machine, *output_, earlier ? earlier->merge(events_) : events_, features_, settings.build_ids,
      settings.compression_level, has_many_writers);
  if (earlier) sink_->start_with(*earlier);
}

void RecordingFiles::write(std::string_view records) {
  if (records.empty()) return;
  if (recent_ != nullptr) return recent_->write(records);
  has_round_ = true;
  sink_->write(records);
}

void RecordingFiles::end_round() {
  if (recent_ != nullptr) return recent_->end_round();
  // A reader holds a round back until the next, so in a stream a pause ends one more.
  const bool has_records = has_round_.exchange(false);
  const bool follows_records = std::exchange(is_round_held_, has_records);
  if (!has_records && !(follows_records && output_->is_stream())) return;
  if (has_rounds_) sink_->end_round();
  current_size_ = sink_->size();
}

void RecordingFiles::announce_trace(std::string info) {
  trace_info_ = std::move(info);
  sink_->write(trace_info_);
}

void RecordingFiles::write_trace(std::string_view record, std::string_view trace) {
  sink_->write_trace(record, trace);
  current_size_ = sink_->size();
}

void RecordingFiles::add_to_jit_log(std::string_view frames) {
  recent_ != nullptr ? recent_->add_to_jit_log(frames) : sink_->add_to_jit_log(frames);
}

std::string RecordingFiles::close(const perfdata::Losses& in_all) {
  // The kernel reports a loss only with the next record that fits, and there may have been none.
  const auto add_rest = [this](std::uint64_t lost, std::uint64_t Totals::* kind,
                               std::uint16_t label) {
    const std::uint64_t reported = totals_.*kind + sink_->totals().*kind;
    if (lost > reported) sink_->add_loss(events_.front(), lost - reported, label);
  };
  add_rest(in_all.samples, &Totals::lost_samples, perfdata::lost_only_samples);
  add_rest(in_all.others, &Totals::lost_others, perfdata::lost_no_samples);
  const auto last = sink_->finish();
  totals_ = {totals_.samples + last.samples,          totals_.lost_samples + last.lost_samples,
             totals_.lost_others + last.lost_others,  totals_.bytes + last.bytes,
             totals_.nanoseconds + last.nanoseconds,  totals_.plain_bytes + last.plain_bytes,
             totals_.packed_bytes + last.packed_bytes};
  current_size_ = 0;
  note_sampled(sink_->sampled_builds());
  if (!settings_.stamps_names && !settings_.rotation.is_on()) return settings_.path;
  auto name = stamped_name();
  std::filesystem::rename(settings_.path, name);
  add_to_series(name);
  return name;
}

void RecordingFiles::note_sampled(std::span<const perfdata::BuildId> builds) {
  for (const auto& build : builds) {
    if (std::ranges::count(sampled_builds_, build.bytes, &perfdata::BuildId::bytes) == 0)
      sampled_builds_.push_back(build);
  }
}

// perf's stamp goes down to hundredths of a second.
std::string RecordingFiles::stamped_name() const {
  using namespace std::chrono_literals;
  std::string name;
  for (auto time = std::chrono::system_clock::now(); name.empty() || std::filesystem::exists(name);
       time += 10ms) {
    const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
    std::tm local{};
    localtime_r(&seconds, &local);
    name = fmt::format("{}.{:%Y%m%d%H%M%S}{:02}", settings_.path, local,
                       time.time_since_epoch() % 1s / 10ms);
  }
  return name;
}

void RecordingFiles::add_to_series(const std::string& path) {
  if (settings_.most_files == 0) return;
  for (kept_.push_back(path); kept_.size() > settings_.most_files; kept_.pop_front()) {
    std::error_code already_gone;
    std::filesystem::remove(kept_.front(), already_gone);
  }
}

std::unique_ptr<RecordSink> RecordingFiles::make_sink(OutputFile& output) const {
  return std::make_unique<RecordSink>(machine_, output, events_, features_, settings_.build_ids,
                                      settings_.compression_level, has_many_writers_);
}

void RecordingFiles::open_next() {
  output_ = std::make_unique<OutputFile>(settings_.path);
  sink_ = make_sink(*output_);
  if (!trace_info_.empty()) sink_->write(trace_info_);
  output_->publish();
}

}  // namespace perfhost::capture
