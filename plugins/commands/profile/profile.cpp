#include <algorithm>
#include <filesystem>
#include <fstream>
#include <perfhost/command.hpp>

#include "frontend/options/sampling_options.hpp"
#include "frontend/options/target_options.hpp"
#include "frontend/workflows/export.hpp"
#include "frontend/workflows/quiet_host.hpp"
#include "frontend/workflows/record.hpp"
#include "heap.hpp"
#include "hottest.hpp"
#include "os/output_file.hpp"
#include "support/commands.hpp"
#include "support/printable.hpp"

namespace perfhost::profiling {
namespace {

struct Files {
  std::string recording;
  std::string page;
};

// The name may be that of either file, or what their names start with.
Files files_named(const std::filesystem::path& name) {
  if (name == "-" || !name.has_filename())
    throw UsageError("option --output: expected the name of a file");
  const bool is_page = name.extension() == ".html" || name.extension() == ".htm";
  auto stem = name;
  if (is_page || name.extension() == ".data") stem.replace_extension();
  return {stem.string() + ".data", is_page ? name.string() : stem.string() + ".html"};
}

bool starts_as_recording(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read " + path + ", which the recording would replace");
  std::string magic(8, '\0');
  file.read(magic.data(), std::ssize(magic));
  return magic == "PERFILE2" || magic == "2ELIFREP" || magic == "PERFFILE";
}

// A file that the user did not name may be anything, even the command's input.
void check_replaceable(const std::string& path) {
  namespace fs = std::filesystem;
  if (!fs::exists(path)) return;
  if (fs::is_regular_file(path) && (fs::is_empty(path) || starts_as_recording(path))) return;
  throw Error(path + " is not a recording, and would be replaced by one: give -o another name");
}

void check_writable(const std::string& page) {
  if (std::filesystem::is_fifo(page)) return;  // Its reader would take the trial for the page.
  const kernel::OutputFile trial(page);
}

class ProfileCommand {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto takes_options_of = "format/1,frames/1";
  static constexpr auto examples =
      "perfhost profile -- ./server --port 8080\n"
      "perfhost profile -p postgres --duration 10s\n"
      "perfhost profile --off-cpu -- ./server";
  static constexpr bool is_everyday = true;

  ProfileCommand() {
    request_.stacks.choose("auto");
    request_.embeds = request_.judges = true;
    request_.recording.target.with_descendants = true;
  }

  void declare(Options& options) {
    auto& recording = request_.recording;
    options.value("output,o", output_, "FILE",
                  "The page (default: perf.html). The recording is kept\nbeside it, as perf.data");
    options.on_value(
        "pid,p", "PID|NAME[,...]", "Running processes, until COMMAND ends or Ctrl-C",
        [&](std::string_view list) { frontend::add_processes(recording.target, list); });
    frontend::declare_descendants(options, recording.target);
    options.flag("all-cpus,a", recording.target.system_wide,
                 "The whole system, until COMMAND ends or Ctrl-C");
    frontend::declare_duration(options, recording.duration);
    options.value("event,e", events_, "EVENT",
                  "What to sample (default: cycles, or else cpu-clock)");
    frontend::declare_rate(options, recording.sampling, &recording.trace.pages);
    options.on_value("call-graph", "MODE", "How stacks are taken (default: auto)",
                     [this](std::string_view mode) {
                       capture::CallGraph::parse(mode);  // An error here names the option.
                       request_.stacks.choose(std::string(mode));
                     });
    options.flag("off-cpu", recording.sampling.off_cpu,
                 "Add the time that threads are blocked or wait for a CPU");
    options.flag("heap", is_of_heap_,
                 "Show the bytes allocated, live at the peak and live at\nthe end. -c then fixes "
                 "the mean bytes between samples");
    options.flag("quiet,q", request_.is_quiet, "Show the functions alone");
    declare_record_settings(options, request_);
  }

  int run(const Invocation& invocation) {
    const auto& host = invocation.host;
    if (const auto& target = request_.recording.target;
        invocation.arguments.empty() && !target.system_wide && target.pids.empty()) {
      throw UsageError("nothing to profile: give a command, -p PID or -a");
    }
    const auto files = files_named(output_);
    refuse_options_of_other_formats(host, "html");
    check_writable(files.page);
    if (files.recording != output_) check_replaceable(files.recording);
    if (request_.recording.target.pids.empty()) request_.recording.target.with_descendants = false;
    request_.events.put_first(events_);
    request_.recording.files.path = files.recording;
    const int status =
        is_of_heap_ ? record_heap(invocation, request_) : record(invocation, request_);

    // Recording has given the warnings that each reader would repeat. The functions come even if
    // the page fails.
    const frontend::QuietHost quiet(host);
    try {
      frontend::export_samples(
          quiet.get(),
          {{files.recording}, {.format = "html", .quiet = true, .destination = files.page}});
    } catch (const std::exception&) {
      print_hottest(quiet.get(), files.recording, measure());
      throw;
    }
    print_hottest(quiet.get(), files.recording, measure());
    if (!request_.is_quiet)
      std::fprintf(stderr, "[ perfhost profile: Open %s in a browser ]\n",
                   printable(files.page).c_str());
    return status;
  }

 private:
  Measure measure() const {
    if (is_of_heap_) return Measure::heap;
    return request_.recording.sampling.off_cpu ? Measure::wall_time : Measure::events;
  }

  frontend::RecordRequest request_;
  std::vector<std::string> events_;
  std::string output_ = "perf.html";
  bool is_of_heap_ = false;
};

}  // namespace
}  // namespace perfhost::profiling

PERFHOST_PLUGIN(perfhost::command<perfhost::profiling::ProfileCommand>(
    "profile", "Record a command, print its hottest functions and write a page to explore"))
