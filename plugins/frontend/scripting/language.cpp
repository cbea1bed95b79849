#include "frontend/scripting/language.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <perfhost/printer.hpp>
#include <perfhost/table_builder.hpp>

#include "frontend/scripting/installed.hpp"
#include "frontend/scripting/walk.hpp"
#include "frontend/workflows/reading.hpp"
#include "os/output_file.hpp"

namespace perfhost::script {
namespace {

namespace fs = std::filesystem;

volatile std::sig_atomic_t is_interrupted = 0;

// Ctrl-C ends the reading, so that the script still prints its summary. A second one ends us.
void catch_first_interrupt() {
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;
  action.sa_handler = [](int) { is_interrupted = 1; };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
}

const char* library_with(const void* symbol) {
  Dl_info library{};
  dladdr(symbol, &library);
  return library.dli_fname;
}

// A bare name that is not here may be one of perf's.
std::string find_script(const std::string& path, const std::string& language) {
  const int error = access(path.c_str(), R_OK) != 0 ? errno : fs::is_directory(path) ? EISDIR : 0;
  if (error == 0) return path;
  const auto installed = installed_files("scripts/" + language);
  if (error == ENOENT && installed.contains(path)) return installed.at(path);
  throw std::system_error(error, std::generic_category(), "cannot read the script " + path);
}

bool has_stack_copies(const events::Event& event) {
  return (event.attributes.sample_type & PERF_SAMPLE_STACK_USER) != 0;
}

}  // namespace

void share_symbols_of(const void* symbol) {
  if (dlopen(library_with(symbol), RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) == nullptr) {
    throw Error(std::string("cannot share the interpreter's symbols: ") + dlerror());
  }
}

void LanguageCommand::declare(Options& options) {
  input_.declare(options, "c SC");
  input_.declare_demangling(options);
  dlfilter_.declare(options);
  options.flag("hide-call-graph,G", hides_stacks_, "Give the script no call stacks");
  options.flag("generate,g", generates_,
               "Write perf-script." + extension_ + ", with a handler for each event, instead");
}

int LanguageCommand::run(const Invocation& invocation) {
  auto words = invocation.arguments;
  if (generates_ != words.empty()) {
    throw UsageError(generates_ ? "a skeleton takes no argument, but got '" + words.front() + "'"
                                : "name a script to run, or give -g for a skeleton");
  }
  if (!generates_) words.front() = find_script(words.front(), name_);
  input_.settings.stacks = !hides_stacks_;
  input_.settings.prefers_calls = true;
  input_.settings.other_records = !generates_;
  auto input = input_.open();
  auto settings = input_.settings;
  // The script may yet say what it wants of a hardware trace.
  input.keeps_trace = settings.hardware_trace;
  if (settings.itrace.empty()) settings.hardware_trace = false;
  auto recording = frontend::open_recording(invocation.host, std::move(input), settings);
  if (input_.header || input_.header_only) {
    TableBuilder table;
    table.caption = frontend::describe_header(recording);
    Printer(invocation.host, {}).print(table.build());
    flush_stdout();
  }
  if (input_.header_only) return 0;
  if (generates_) {
    write_skeleton(recording);
  } else {
    run_script(recording, words);
  }
  return 0;
}

void LanguageCommand::run_script(query::Recording& recording,
                                 const std::vector<std::string>& words) {
  if (std::ranges::none_of(recording.events(), has_stack_copies) &&
      !recording.description().is_imported) {
    recording.settings().inlines = false;
  }
  Walk walk(recording, dlfilter_);
  const auto home =
      fs::canonical(library_with(reinterpret_cast<void*>(&share_symbols_of))).parent_path();
  // Scripts look for the helper modules under it, and fail if it is not set.
  setenv("PERF_EXEC_PATH", home.c_str(), 0);
  catch_first_interrupt();

  const auto handlers = load({walk.sample(), words, home / "scripts" / name_});
  handlers->begin();
  recording.settings().hardware_trace = input_.settings.hardware_trace;

  while (const auto* batch = is_interrupted == 0 ? handlers->wait_for(recording) : nullptr) {
    walk.visit(
        *batch,
        [&] {
          if (is_interrupted == 0) handlers->handle_sample();
        },
        [&](const model::OtherRecord& other) { handlers->handle_other(other); });
  }
  walk.finish();
  flush_stdout();
  handlers->end();
  recording.conclude();
}

void LanguageCommand::write_skeleton(query::Recording& recording) {
  recording.next();  // In a pipe, the formats of the tracepoints come among the records.
  const auto text = skeleton(recording);
  const auto path = "perf-script." + extension_;
  kernel::OutputFile file(path, {.earlier = kernel::EarlierFile::kept_as_old,
                                 .last_link = kernel::FolderEntry::LastLink::kept});
  file.write(text);
  file.publish();
  if (!input_.quiet) write_to(stderr, fmt::format("Wrote {0}. Run it with script -s {0}\n", path));
}

}  // namespace perfhost::script
