#include "engine/query/quality/remedies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/query/recording.hpp"
#include "engine/symbols/jit/jit_table.hpp"
#include "support/stack_copier.h"

namespace perfhost::query {
namespace {

constexpr std::uint32_t largest_copy = 65528;

struct Runtime {
  std::string_view file;  // Its program or library, without a version or an ending.
  std::string_view for_names;
  std::string_view for_frame_pointers = {};
};

constexpr std::string_view for_node = "run node with --perf-prof";
constexpr std::string_view for_python =
    "run python with -X perf, from 3.12 on, or have the library that made the code write a perf "
    "map";
constexpr std::string_view for_ruby = "run ruby with --yjit-perf, from 3.3 on";

// One that can be built into another comes before it.
constexpr auto runtimes = std::to_array<Runtime>(
    {{"libjvm",
      "run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or give one that keeps "
      "running `jcmd PID Compiler.perfmap`",
      "run java with -XX:+PreserveFramePointer"},
     {"libcoreclr", "run it with DOTNET_PerfMapEnabled=1 in its environment"},
     {"libnode", for_node},
     {"node", for_node},
     {"nodejs", for_node},
     {"deno", "run deno with --v8-flags=--perf-prof"},
     {"beam", "run erl with +JPperf true"},
     {"libjulia", "run julia with ENABLE_JITPROFILING=1 in its environment"},
     {"libruby", for_ruby},
     {"ruby", for_ruby},
     {"libpython", for_python},
     {"python", for_python}});

// The files of the process whose JIT wrote, or should have written, this one.
std::vector<FileId> files_beside(Recording& recording, FileId jit_file) {
  const auto& catalog = recording.catalog();
  // A jitdump is two files here: one as it is mapped, and one for the code that it names.
  std::vector<bool> is_it(catalog.files.size());
  for (FileId id(0); id < is_it.size(); ++id) {
    is_it[id] = catalog.files[id].path == catalog.files[jit_file].path;
  }
  for (ThreadId id; id < catalog.threads.size(); ++id) {
    const auto& thread = catalog.threads[id];
    const auto* process = recording.source().history().find_process(thread.pid);
    if (thread.pid != thread.tid || catalog.latest(id) != id || process == nullptr) continue;
    std::vector<FileId> files;
    process->space.for_each([&](const model::Mapping& mapping) { files.push_back(mapping.file); });
    if (std::ranges::any_of(files, [&](FileId each) { return is_it[each]; })) return files;
  }
  return {};
}

// Null if it is none that is known here.
const Runtime* runtime_of(Recording& recording, FileId jit_file) {
  const auto files = files_beside(recording, jit_file);
  for (const auto& runtime : runtimes) {
    for (const FileId id : files) {
      const std::string_view name = recording.catalog().files[id].name;
      if (name.substr(0, name.find_first_of("0123456789.-")) == runtime.file) return &runtime;
    }
  }
  return nullptr;
}

bool has_torn_dump(Recording& recording, FileId jit_file) {
  const auto& files = recording.catalog().files;
  return std::ranges::any_of(files_beside(recording, jit_file), [&](FileId mapped) {
    for (FileId id(0); symbols::is_jit_dump(files[mapped].path) && id < files.size(); ++id) {
      const auto* table = dynamic_cast<const symbols::JitTable*>(files[id].binary.get());
      if (table != nullptr && table->is_torn() && files[id].path == files[mapped].path) return true;
    }
    return false;
  });
}

}  // namespace

model::Remedy advise_on_names(Recording& recording, FileId id, Occasion occasion) {
  const auto& file = recording.catalog().files[id];
  if (recording.description().is_imported)
    return {"the profile does not name that code",
            "have the tool that made it add the names, or read it where the program is"};
  if (file.kind == PERFHOST_FILE_UNKNOWN) {
    return {"no file is known to hold that code", "if records were lost, record with a larger -m"};
  }
  const bool is_reading = occasion == Occasion::reading;
  auto cause = file.binary ? file.binary->problem() : "";
  const auto or_else = [&](const char* usual) { return cause.empty() ? usual : cause; };
  if (file.kind == PERFHOST_FILE_KERNEL) {
    return {or_else("its symbols were not found"),
            is_reading ? "read it with --kallsyms or --vmlinux, or make it as root with `perfhost "
                         "record --embed-symbols`"
                       : "record as root, or see what `perfhost doctor` says of kernel names"};
  }
  if (file.kind == PERFHOST_FILE_JIT) {
    const auto* runtime = runtime_of(recording, id);
    if (has_torn_dump(recording, id)) {
      return {"the JIT had not written all of its jitdump file",
              runtime != nullptr && runtime->for_names == for_node
                  ? "let the process end by itself, or run node with --perf-basic-prof"
                  : "let the process end by itself"};
    }
    return {
        or_else("the JIT did not name that code"),
        std::string(runtime != nullptr
                        ? runtime->for_names
                        : "have the program write a perf map (/tmp/perf-PID.map) or a jitdump")};
  }
  if (file.binary && file.binary->why_no_code().empty()) {
    return {"it is stripped",
            file.build_id.empty() || !is_reading
                ? "install its debug symbols, or build it unstripped"
                : "install its debug symbols, set DEBUGINFOD_URLS, or build it unstripped"};
  }
  return {or_else("it was not found"),
          is_reading ? "read it with --symfs, or run `perfhost archive` where it was recorded"
                     : "leave the file as it is until the recording ends"};
}

// A tracepoint is taken each time that it fires, and so has no rate to lower.
std::string fix_for_losses(std::span<const events::Event> events) {
  constexpr auto larger_buffers = "record with a larger -m";
  for (const auto& event : events) {
    const auto& attributes = event.attributes;
    if (attributes.type == PERF_TYPE_TRACEPOINT || event.is_dummy()) continue;
    return attributes.freq != 0
               ? fmt::format("{} or a -F below {}", larger_buffers, attributes.sample_freq)
               : fmt::format("{} or a -c above {}", larger_buffers, attributes.sample_period);
  }
  return larger_buffers;
}

std::string fix_for_short_stacks(std::span<const events::Event> events, const model::Cut& cut) {
  using Cause = model::Cut::Cause;
  if (cut.cause == Cause::too_deep) return "a sample has room for no more";
  if (cut.cause == Cause::no_code) return "if records were lost, record with a larger -m";
  if (cut.copy_bytes >= STACK_COPIER_MOST_BYTES) return "no copy is larger";
  // Each hit of a tracepoint gets a copy of one size.
  const bool is_traced = std::ranges::all_of(events, [](const events::Event& event) {
    return event.attributes.type == PERF_TYPE_TRACEPOINT || !event.has_stacks();
  });
  if (!is_traced) {
    return cut ? "record as root, with --call-graph auto and no size"
               : "record with --call-graph auto";
  }
  if (cut.copy_bytes < largest_copy) return "record with --call-graph auto,65528";
  return cut.cause == Cause::end_of_copy
             ? "no copy is larger, so build that code with frame pointers"
             : "no copy is larger, so raise the sysctl kernel.perf_event_max_stack";
}

model::Remedy explain_emptiness(const Recording& recording) {
  const auto totals = recording.totals();
  if (totals.samples != 0)
    return {fmt::format("the filter left out all {}", totals.samples), "widen it"};
  if (totals.lost_samples != 0) return {"all were lost", fix_for_losses(recording.events())};
  if (!totals.damage.empty()) return {"it is incomplete", "record again"};
  return recording.source().why_empty();
}

std::string fix_for_unwinding(Recording& recording, FileId code, bool was_unwound_live) {
  if (recording.catalog().files[code].kind == PERFHOST_FILE_JIT) {
    const auto* runtime = runtime_of(recording, code);
    const bool has_option = runtime != nullptr && !runtime->for_frame_pointers.empty();
    return std::string(has_option ? runtime->for_frame_pointers
                                  : "have the JIT keep frame pointers");
  }
  return was_unwound_live ? "build that code with frame pointers or -fasynchronous-unwind-tables"
                          : "record with --call-graph auto";
}

}  // namespace perfhost::query
