#include "engine/query/quality/remedies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/query/quality/runtimes.hpp"
#include "engine/query/recording.hpp"
#include "engine/symbols/jit/jit_table.hpp"
#include "support/stack_copier.h"

namespace perfhost::query {
namespace {

constexpr std::uint32_t largest_copy = 65528;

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
  std::vector<std::string_view> names;
  for (const FileId id : files_beside(recording, jit_file))
    names.push_back(recording.catalog().files[id].name);
  return runtime_among(names);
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

std::string fix_for_jit(const Recording& recording, const Runtime* runtime) {
  // Python compiles nothing by default, and no unwinder names what its libraries do.
  if (runtime != nullptr && runtime->name == "Python")
    return "have the library that made the code write a perf map, or " +
           std::string(runtime->own_way);
  if (runtime == nullptr || runtime->own_way.empty())
    return "have the program write a perf map (/tmp/perf-PID.map) or a jitdump";
  return fix_for_runtime(*runtime, recording.host(), was_unwound_live(recording));
}

}  // namespace

bool was_unwound_live(const Recording& recording) {
  return std::ranges::any_of(recording.catalog().files,
                             [](const model::File& file) { return static_cast<bool>(file.cut); });
}

bool shows_program_of(Recording& recording, const Runtime& runtime) {
  const auto& files = recording.catalog().files;
  for (FileId id(0); id < files.size(); ++id) {
    const auto& file = files[id];
    if (file.kind != PERFHOST_FILE_JIT || !file.was_hit) continue;
    if (file.is_added ? file.path == fmt::format("[{}]", runtime.unwinder)
                      : runtime_of(recording, id) == &runtime)
      return true;
  }
  return false;
}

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
              runtime != nullptr && runtime->name == "Node"
                  ? "let the process end by itself, or run node with --perf-basic-prof"
                  : "let the process end by itself"};
    }
    return {or_else("the JIT did not name that code"), fix_for_jit(recording, runtime)};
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
  const auto& file = recording.catalog().files[code];
  if (file.is_added) return "read it with --runtime-frames, to see the code in which they end";
  if (file.kind == PERFHOST_FILE_JIT) {
    const auto* runtime = runtime_of(recording, code);
    if (runtime == nullptr) return "have the JIT keep frame pointers";
    auto frame_pointers = *runtime;
    frame_pointers.own_way = runtime->for_frame_pointers.empty()
                                 ? "have the JIT keep frame pointers"
                                 : runtime->for_frame_pointers;
    return fix_for_runtime(frame_pointers, recording.host(), was_unwound_live);
  }
  return was_unwound_live ? "build that code with frame pointers or -fasynchronous-unwind-tables"
                          : "record with --call-graph auto";
}

}  // namespace perfhost::query
