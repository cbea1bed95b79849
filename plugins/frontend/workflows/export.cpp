#include "frontend/workflows/export.hpp"

#include <filesystem>
#include <optional>

#include "frontend/workflows/format_choice.hpp"
#include "frontend/workflows/interruption.hpp"
#include "os/output_file.hpp"
#include "os/trusted_paths.hpp"
#include "support/commands.hpp"
#include "support/recording_folder.hpp"
#include "support/selection.hpp"

namespace perfhost::frontend {

namespace {

bool are_one_file(const std::string& one, const std::string& other) {
  std::error_code missing;
  return std::filesystem::equivalent(one, other, missing);
}

// Notes whether a recording gave the format anything, and heeds a signal between batches.
struct WatchedRecording {
  Profile profile() const { return recording.profile(); }
  std::optional<Samples> read() {
    stop_if_interrupted();
    auto samples = recording.read();
    has_samples = has_samples || samples;
    return samples;
  }

  void sum_in_slots(const TimeSlots& slots) const { recording.sum_in_slots(slots); }

  Recording& recording;
  bool has_samples = false;
};

void check_request(const ExportRequest& request, const perfhost_format& format) {
  const auto subject = "format '" + request.print.format + "'";
  if (format.write_samples == nullptr) {
    throw UsageError(subject + " takes tables, not samples: use it with `report --format`");
  }
  if (request.inputs.size() > 1 && (format.abilities & PERFHOST_FORMAT_MANY_RECORDINGS) == 0) {
    throw UsageError(subject + " takes one recording");
  }
  for (const auto& path : request.inputs) {
    const auto file = path.empty()  ? "perf.data"
                      : path == "-" ? "/dev/stdin"
                                    : split_store_name(path).location;
    if (are_one_file(file, request.print.destination) ||
        is_part_of(file, request.print.destination)) {
      throw UsageError("the output would replace the recording " + request.print.destination);
    }
  }
}

void print(const Host& host, Printer& printer, const std::string& path, const Reading& reading) {
  Recording recording(host, path, reading);
  WatchedRecording watched{recording};
  printer.print_samples(watched);
  if (watched.has_samples) return;
  for (const auto& note : recording.profile().notes()) {
    if (note.kind == PERFHOST_NOTE_NO_SAMPLES) host.warn(note.line());
  }
}

}  // namespace

void export_samples(const Host& host, ExportRequest request) {
  if (request.inputs.empty()) request.inputs.emplace_back();
  if (request.print.format.empty())
    request.print.format = format_for(host, request.print.destination);
  const auto format = host.load<perfhost_format>(PERFHOST_FORMAT_1, request.print.format).table;
  check_request(request, format);
  refuse_options_of_other_formats(host, request.print.format);
  request.reading.any_order = (format.abilities & PERFHOST_FORMAT_ANY_ORDER) != 0;
  request.reading.wants_sums = (format.abilities & PERFHOST_FORMAT_SUMS) != 0;

  auto& destination = request.print.destination;
  if (destination == "-" || are_one_file(destination, "/dev/stdout")) destination.clear();
  std::optional<kernel::OutputFile> file;
  if ((format.abilities & PERFHOST_FORMAT_OWN_DESTINATION) == 0) {
    if (!destination.empty()) request.print.file = file.emplace(destination).stream();
  } else if (destination.empty()) {
    throw UsageError("format '" + request.print.format + "' needs a destination: give -o");
  } else {
    kernel::path_to_write(destination);  // The format may take it for a file, and follow links.
  }
  Printer printer(host, request.print);
  if (printer.can(PERFHOST_FORMAT_OWN_DESTINATION)) defer_interruption();
  for (const auto& path : request.inputs) print(host, printer, path, request.reading);
  stop_if_interrupted();
  printer.finish();
  if (file) file->publish();
}

}  // namespace perfhost::frontend
