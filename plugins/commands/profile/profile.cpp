// Reaches the engine through the SDK alone: `record` and `export` do the work.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <perfhost/command.hpp>

#include "commands/export/pending_file.hpp"
#include "hottest.hpp"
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
  const exporting::PendingFile trial(page);
}

class ProfileCommand {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";

  void declare(Options& options) {
    options.value("output,o", output_, "FILE",
                  "The page (default: perf.html). The recording is kept\nbeside it, as perf.data");
    pass_on(options, "pid,p", "PID[,...]", "Running processes, until COMMAND ends or Ctrl-C");
    options.flag("all-cpus,a", is_system_wide_, "The whole system, likewise");
    pass_on(options, "event,e", "EVENT", "What to sample (default: cycles, or else cpu-clock)");
    pass_on(options, "freq,F", "HZ", "Samples a second, or 'max' (default: 4000)");
    pass_on(options, "count,c", "N", "Take a sample every N events");
    pass_on(options, "mmap-pages,m", "SIZE", "Each buffer, in pages or as a size such as 8M");
    pass_on(options, "call-graph", "MODE", "How stacks are taken (default: auto)");
    options.flag("off-cpu", has_blocked_time_, "Add the time that threads are blocked");
    options.custom("embed-source", PERFHOST_VALUE_NONE, "",
                   "Put source text in the page, not in a private file beside it",
                   [this](const Options::Use& use) {
                     export_.emplace_back(use.negated ? "--no-embed-source" : "--embed-source");
                   });
    options.flag("quiet,q", is_quiet_, "Show the functions alone");
  }

  int run(const Invocation& invocation) {
    const auto& host = invocation.host;
    if (invocation.arguments.empty() && !is_system_wide_ &&
        std::ranges::count(record_, "--pid") == 0) {
      throw UsageError("nothing to profile: give a command, -p PID or -a");
    }
    const auto files = files_named(output_);
    check_writable(files.page);
    if (files.recording != output_) check_replaceable(files.recording);
    const int status = record(invocation, files.recording);
    // `record` has given the warnings that each reader would repeat. --quiet lasts to the end,
    // which is why the functions come second. They come even if the page fails.
    export_.insert(export_.end(), {"--input", files.recording, "--output", files.page});
    try {
      host.run(export_);
    } catch (const Error&) {
      print_hottest(host, files.recording);
      throw;
    }
    print_hottest(host, files.recording);
    if (!is_quiet_) {
      std::fprintf(stderr, "[ perfhost profile: Open %s in a browser ]\n",
                   printable(files.page).c_str());
    }
    return status;
  }

 private:
  void pass_on(Options& options, std::string_view names, std::string value, std::string help) {
    const auto option = "--" + std::string(names.substr(0, names.find(',')));
    options.on_value(names, std::move(value), std::move(help),
                     [this, option](std::string_view text) {
                       record_.insert(record_.end(), {option, std::string(text)});
                     });
  }

  // Returns the status of the command. One that fails still has a profile.
  int record(const Invocation& invocation, const std::string& path) {
    if (is_system_wide_) record_.emplace_back("--all-cpus");
    if (has_blocked_time_) record_.emplace_back("--off-cpu");
    if (is_quiet_) record_.emplace_back("--quiet");
    record_.insert(record_.end(), {"--output", path, "--"});
    record_.insert(record_.end(), invocation.arguments.begin(), invocation.arguments.end());
    try {
      invocation.host.run(record_);
      return 0;
    } catch (const Error& error) {
      if (*error.what() != '\0') throw;
      return error.code();
    }
  }

  std::vector<std::string> record_{"record", "--call-graph", "auto", "--embed-symbols",
                                   "--quality"};
  std::vector<std::string> export_{"export", "--quiet", "--format", "html"};
  std::string output_ = "perf.html";
  bool is_system_wide_ = false;
  bool has_blocked_time_ = false;
  bool is_quiet_ = false;
};

}  // namespace
}  // namespace perfhost::profiling

PERFHOST_PLUGIN(perfhost::command<perfhost::profiling::ProfileCommand>(
    "profile", "Record a command, print its hottest functions and write a page to explore"))
