// Reaches the engine through the SDK alone.
#include <perfhost/analysis.hpp>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "support/recording_folder.hpp"
#include "frontend/workflows/format_choice.hpp"
#include "frontend/workflows/interruption.hpp"
#include "os/trusted_paths.hpp"
#include "pending_file.hpp"

namespace perfhost::exporting {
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

  Recording& recording;
  bool has_samples = false;
};

class Export {
 public:
  void declare(Options& options) {
    options.value("input,i", inputs_, "FILE",
                  "The recording (default: perf.data; - is a pipe).\nSome formats take several");
    options.value("output,o", print_.destination, "FILE",
                  "The file or database to write (default: standard output)");
    options.value("format", print_.format, "FORMAT",
                  "One that takes samples (default: by the ending of FILE)");
    options.value("event,e", reading_.filter.events, "NAME[,...]", "Only these events");
    reading_.filter.declare(options, "cdSC");
    options.flag("inline", reading_.inlines, "Show inlined functions in stacks (default)");
    options.on_value("max-stack", "N", "Read only the innermost N frames of a stack",
                     [this](std::string_view text) {
                       reading_.most_frames = std::max(1U, parse_number<std::uint32_t>(text));
                     });
    options.value("itrace", reading_.itrace, "WHAT",
                  "What to make of a hardware trace, as for script");
    reading_.names.declare(options);
    options.custom("embed-source", PERFHOST_VALUE_NONE, "",
                   "Put source text in the page, not in a private file beside it",
                   [this](const Options::Use& use) { embeds_source_ = !use.negated; });
    options.flag("force,f", reading_.force, "Read a file that another user owns");
    options.flag("quiet,q", print_.quiet, "Show no warnings");
  }

  int run(const Invocation& invocation) {
    const auto& host = invocation.host;
    if (inputs_.empty()) inputs_.emplace_back();
    if (print_.format.empty()) print_.format = format_for(host, print_.destination);
    const auto format = host.load<perfhost_format>(PERFHOST_FORMAT_1, print_.format).table;
    check_options(format);
    if (embeds_source_) {
      host.override_setting("html.embed-source", *embeds_source_ ? "true" : "false",
                            "--embed-source");
    }
    reading_.any_order = (format.abilities & PERFHOST_FORMAT_ANY_ORDER) != 0;

    auto& destination = print_.destination;
    if (destination == "-" || are_one_file(destination, "/dev/stdout")) destination.clear();
    std::optional<PendingFile> file;
    if ((format.abilities & PERFHOST_FORMAT_OWN_DESTINATION) == 0) {
      if (!destination.empty()) print_.file = file.emplace(destination).stream();
    } else if (destination.empty()) {
      throw UsageError("format '" + print_.format + "' needs a destination: give -o");
    } else {
      kernel::path_to_write(destination);  // The format may take it for a file, and follow links.
    }
    Printer printer(host, print_);
    if (printer.can(PERFHOST_FORMAT_OWN_DESTINATION)) defer_interruption();
    for (const auto& path : inputs_) print(host, printer, path);
    stop_if_interrupted();
    printer.finish();
    if (file) file->publish();
    return 0;
  }

 private:
  void check_options(const perfhost_format& format) const {
    const auto subject = "format '" + print_.format + "'";
    if (format.write_samples == nullptr) {
      throw UsageError(subject + " takes tables, not samples: use it with `report --format`");
    }
    if (embeds_source_ == true && print_.format != "html") {
      throw UsageError(subject + " holds no source: --embed-source is for html");
    }
    if (inputs_.size() > 1 && (format.abilities & PERFHOST_FORMAT_MANY_RECORDINGS) == 0) {
      throw UsageError(subject + " takes one recording");
    }
    for (const auto& path : inputs_) {
      const auto file = path.empty() ? "perf.data" : path == "-" ? "/dev/stdin" : path;
      if (are_one_file(file, print_.destination) || is_part_of(file, print_.destination)) {
        throw UsageError("the output would replace the recording " + print_.destination);
      }
    }
  }

  void print(const Host& host, Printer& printer, const std::string& path) const {
    Recording recording(host, path, reading_);
    WatchedRecording watched{recording};
    printer.print_samples(watched);
    if (watched.has_samples) return;
    for (const auto& note : recording.profile().notes()) {
      if (note.kind == PERFHOST_NOTE_NO_SAMPLES) host.warn(note.line());
    }
  }

  std::vector<std::string> inputs_;
  PrintSettings print_{.format = ""};
  Reading reading_{.merges_cores = true};
  std::optional<bool> embeds_source_;
};

}  // namespace
}  // namespace perfhost::exporting

PERFHOST_PLUGIN(perfhost::command<perfhost::exporting::Export>(
    "export", "Write a recording's samples for a viewer or a database"))
