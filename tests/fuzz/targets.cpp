#include "targets.hpp"

#include <perfhost/unwinder.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <perfhost/importer.hpp>
#include <perfhost/options.hpp>

#include "debug_sections.hpp"
#include "dispatcher.hpp"
#include "engine/events/event_parser.hpp"
#include "engine/events/formula.hpp"
#include "engine/perfdata/carried_features.hpp"
#include "engine/sources/records/simpleperf.hpp"
#include "engine/symbols/dwarf/line_table.hpp"
#include "engine/symbols/jit/jit_table.hpp"
#include "engine/symbols/jit/perf_map.hpp"
#include "engine/symbols/store/embedded_format.hpp"
#include "engine/symbols/store/embedded_symbols.hpp"
#include "engine/symbols/store/jit_log.hpp"
#include "engine/symbols/store/jit_stripping.hpp"
#include "engine/unwind/rule_codec.hpp"
#include "frontend/workflows/scratch_folder.hpp"
#include "manifest.hpp"
#include "perfconfig/syntax.hpp"
#include "pmu/tables/perfmon.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::fuzz {
namespace {

void require(bool promise) {
  if (!promise) std::abort();
}

// Any other exception would be a fault in the parser, and escapes.
bool accepts(auto parse) {
  try {
    parse();
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::string file_with(std::string_view bytes) {
  static const kernel::FileDescriptor file(memfd_create("input", MFD_CLOEXEC));
  require(ftruncate(file.get(), 0) == 0);
  file.write_at(bytes, 0);
  return "/proc/self/fd/" + std::to_string(file.get());
}

Host bundled_host() {
  static constexpr std::array<const char*, 2> command_line{"perfhost", nullptr};
  static host::Dispatcher dispatcher({.bundled_folder = PLUGIN_FOLDER}, command_line.data());
  return Host(&dispatcher.interface());
}

// The last byte chooses the command. --symfs keeps made-up paths away from this machine's files.
bool read_recording(std::string_view input) {
  static const std::vector<std::string> commands = {
      "report --stdio --symfs /nonexistent",
      "script --symfs /nonexistent --show-mmap-events --show-task-events",
      "report -D",
      "report --mmaps",
      "report --stdio -T --symfs /nonexistent",
      "report --stdio --header-only -I",
      "export --symfs /nonexistent --format jsonl",
      "evlist -v",
      "stat report",
      "inject -o /dev/null"};
  if (input.empty()) return false;
  auto words = split_list(commands[static_cast<unsigned char>(input.back()) % commands.size()]);
  input.remove_suffix(1);
  words.insert(words.end(), {"-q", "-i", file_with(input)});
  return accepts([&] { bundled_host().run(words); });
}

// The input is one thread's file in the folder of `perf record --threads`.
bool read_part_file(std::string_view input) {
  static const frontend::Scratch folder;
  test::SyntheticRecording head;
  head.feature(24, kernel::ByteWriter().u64(1).bytes());
  head.name(0, 1, "app");
  std::ofstream(folder.path() + "/data") << head.file();
  std::ofstream(folder.path() + "/data.0") << input;
  return accepts([&] {
    bundled_host().run({"script", "-q", "--symfs", "/nonexistent", "-i", folder.path()});
  });
}

// Reads every input with a host that keeps nothing, since many mutations are not recognised. What
// is recognised goes through a command too.
bool read_imported(const char* name, std::string_view input) {
  const auto host = bundled_host();
  const auto importer = host.load<perfhost_importer>(PERFHOST_IMPORTER_1, name);
  constexpr auto add = [](void*, const auto*, std::uint32_t* id) {
    return guarded([&] { *id = 0; });
  };
  const perfhost_import import{
      sizeof(import),
      borrow(input),
      host.get(),
      nullptr,
      add,
      add,
      add,
      add,
      [](void*, const perfhost_imported_sample*) { return guarded([] {}); }};
  const bool is_sound = accepts([&] { importer.call(&perfhost_importer::read, &import); });
  if (importer.table.recognise(borrow(input)) == PERFHOST_CONTENT_FOREIGN || !is_sound)
    return false;
  return accepts([&] {
    host.run({"report", "-q", "--stdio", "--symfs", "/nonexistent", "-i", file_with(input)});
  });
}

bool read_pprof(std::string_view input) { return read_imported("pprof", input); }
bool read_folded(std::string_view input) { return read_imported("folded", input); }

// The input is a jitdump file.
bool step_through_jit(std::string_view input) {
  const auto unwinder = bundled_host().load<perfhost_unwinder>(PERFHOST_UNWINDER_1, "jitdump");
  perfhost_code_file file{sizeof(file), "jit-1.dump", &input};
  file.read = [](void* self, std::uint64_t offset, void* buffer, std::size_t length) {
    const auto bytes = *static_cast<std::string_view*>(self);
    return offset < bytes.size() ? bytes.copy(static_cast<char*>(buffer), length, offset) : 0;
  };
  void* state = nullptr;
  unwinder.call(&perfhost_unwinder::open, &file, &state);
  for (std::uint64_t address = 0; address < 0x10000; address += 0x400) {
    const perfhost_code_place place{sizeof(place), 0, address};
    perfhost_unwind_frame frame{.size = sizeof(frame), .time = address, .place = &place};
    frame.step_by_table = [](void*, perfhost_string, std::uint64_t) { return std::uint32_t{0}; };
    std::uint32_t outcome = 0;
    unwinder.call(&perfhost_unwinder::step, state, &frame, &outcome);
  }
  unwinder.table.close(state);
  return true;
}

bool parse_perfmon(std::string_view input) {
  const auto file = nlohmann::json::parse(input, nullptr, false);
  return accepts([&] { pmu_tables::perfmon_entries(file, ""); });
}

bool parse_events(std::string_view input) {
  static auto catalog = [] {
    // Its table is small, and each unknown name is compared with every name there.
    setenv("PERF_CPUID", "GenuineIntel-6-1C-2", 1);
    return events::EventCatalog(bundled_host(), kernel::Machine::from_environment());
  }();
  return accepts([&] { events::parse_events(catalog, input); });
}

bool parse_formula(std::string_view input) {
  return accepts([&] {
    events::evaluate(events::parse_formula(input), [](const events::Step& step) {
      return static_cast<double>(step.name.size());
    });
  });
}

// `config` edits a file by these offsets.
bool parse_perfconfig(std::string_view input) {
  const auto document = perfconfig::parse(input);
  for (const auto& each : document.assignments) {
    require(each.value_begin <= each.value_end && each.value_end <= input.size());
  }
  for (const auto& section : document.sections) require(section.end <= input.size());
  return document.wrong_lines.empty();
}

constexpr std::array<std::uint64_t, 5> addresses = {0, 0x1000, 0x1010, 0x2000, UINT64_MAX};

void look_up(symbols::Binary& binary, std::uint64_t address) {
  if (const auto function = binary.function_at(address)) {
    for (const auto& symbol : function->aliases)
      require(std::string_view(symbol.name).size() < 1 << 30);
  }
  const auto calls = binary.inlined_calls_at(address);
  for (std::size_t call = 0; call < calls.size(); ++call) binary.call_site(address, call);
  binary.line_at(address);
}

void look_up_all(symbols::JitTable& table) {
  for (const std::uint64_t address : addresses) {
    if (const auto own = table.translate(address, table.epoch_at(address))) look_up(table, *own);
  }
}

std::string zstd_frame(std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1));
  return frame;
}

bool parse_perf_map(std::string_view input) {
  symbols::ListedSymbols map([&](symbols::ListedSymbols::Content& content) {
    for_each_perf_map_line(input, [&](auto start, auto length, auto name) {
      content.add_function(start, length, name);
    });
  });
  for (const std::uint64_t address : addresses) look_up(map, address);
  symbols::JitTable table;
  table.add_perf_map(symbols::only_perf_map_lines(input), {0x1000, 0x1010});
  look_up_all(table);
  return table.size() != 0;
}

bool parse_jit_dump(std::string_view input) {
  const auto stripped = embedded::strip_jit_dump(input);
  require(stripped.header_size <= stripped.consumed && stripped.consumed <= input.size());
  for (const std::string_view dump : {input, std::string_view(stripped.bytes)}) {
    const auto records = symbols::read_jit_records(dump, "jit-1.dump");
    if (!records) return false;
    symbols::JitTable table;
    table.add(*records, {});
    look_up_all(table);
  }
  return true;
}

// The input is tried as the section, and as the message, since no mutation passes a checksum.
bool parse_jit_log(std::string_view input) {
  accepts([&] { embedded::JitLog().read(input); });
  return accepts([&] {
    embedded::JitLog log;
    log.read(std::string(embedded::jit_log_start) + zstd_frame(input));
    symbols::JitTable table;
    for (const auto& entry : log.entries_of({.pid = 1}))
      table.add_perf_map(entry.bytes, {entry.earliest, entry.latest});
    look_up_all(table);
    if (table.size() == 0) throw std::runtime_error("it names no code");
  });
}

// The input is the body of a record.
bool parse_carried_feature(std::string_view input) {
  const auto record = kernel::make_record(perfdata::event_type_record, 0, input.substr(0, 60'000));
  perfdata::CarriedFeatures features;
  if (!accepts([&] { features.accept({record.data(), kernel::ByteOrder::native}); })) return false;
  require(features.content(perfdata::Feature::jit_log).size() <= record.size());
  return !features.content(perfdata::Feature::jit_log).empty();
}

// The input is tried as each of the two features.
bool parse_simpleperf(std::string_view input) {
  const auto read = [](std::string_view first_form, std::string_view second_form) {
    return accepts([&] {
      const auto table = sources::SimpleperfSymbols(first_form, second_form).find("app");
      if (table == nullptr) throw std::runtime_error("it lacks the file");
      for (const std::uint64_t address : addresses) look_up(*table, address);
    });
  };
  const bool is_first_form = read(input, "");
  return read("", input) || is_first_form;
}

bool parse_line_table(std::string_view input) {
  const symbols::LineTable table({input, input, input}, 0);
  const auto sequences = table.read_sequences();
  for (const auto& each : sequences) {
    require(each.start() < each.end && each.row_at(each.end - 1).address < each.end);
  }
  return !sequences.empty() && !table.files().empty();
}

bool parse_manifest(std::string_view input) {
  return accepts([&] {
    for (const auto& each : host::read_manifest({file_with(input)})) require(!each.names.empty());
  });
}

// The input is tried as the section, and as the message, since no mutation passes a checksum.
bool parse_embedded(std::string_view input) {
  accepts([&] { embedded::Symbols{input}; });
  unwind::decode_rule(input);
  return accepts([&] {
    embedded::Symbols symbols(std::string(embedded::magic) + embedded::version + zstd_frame(input));
    auto* file = symbols.find("app");
    if (file == nullptr) throw std::runtime_error("it lacks the file");
    for (const auto& place : file->places) {
      look_up(*file, place.address);
      unwind::decode_rule(place.rule);
    }
  });
}

}  // namespace

std::span<const Target> targets() {
  static constexpr auto all = std::to_array<Target>(
      {{"recording", read_recording, recording_seeds},
       {"part_file", read_part_file, part_file_seeds},
       {"perfmon", parse_perfmon, perfmon_seeds},
       {"events", parse_events, event_seeds},
       {"formula", parse_formula, formula_seeds},
       {"perfconfig", parse_perfconfig, perfconfig_seeds},
       {"selection", parse_store_selection, store_selection_seeds},
       {"perf_map", parse_perf_map, perf_map_seeds},
       {"line_table", parse_line_table, line_table_seeds},
       {"compressed_section", parse_compressed_section, compressed_section_seeds},
       {"package_index", parse_package_index, package_index_seeds},
       {"range_lists", parse_range_lists, range_list_seeds},
       {"supplementary", parse_supplementary, supplementary_seeds},
       {"archive", parse_archive, archive_seeds},
       {"machine_code", read_machine_code, machine_code_seeds},
       {"eh_frame", read_eh_frame, eh_frame_seeds},
       {"ftrace_text", parse_ftrace_text, ftrace_text_seeds},
       {"node_memory", read_node_memory, node_memory_seeds},
       {"spe_trace", read_spe_trace, spe_trace_seeds},
       {"go_table", parse_go_table, go_table_seeds},
       {"window_file", parse_window_file, window_file_seeds},
       {"cgroup_list", parse_cgroup_list, cgroup_list_seeds},
       {"loaded_image", parse_loaded_image, loaded_image_seeds},
       {"bpf_programs", parse_bpf_programs, bpf_program_seeds},
       {"module", parse_module, module_seeds},
       {"tool_line", parse_tool_line, tool_line_seeds},
       {"python_memory", read_python_memory, python_memory_seeds},
       {"python_source", parse_python_source, python_source_seeds},
       {"jit_dump", parse_jit_dump, jit_dump_seeds},
       {"jit_tables", step_through_jit, jit_dump_seeds},
       {"java_memory", read_java_memory, java_memory_seeds},
       {"clickhouse_url", parse_clickhouse_url, clickhouse_url_seeds},
       {"row_binary", parse_row_binary, row_binary_seeds},
       {"jit_log", parse_jit_log, jit_log_seeds},
       {"carried_feature", parse_carried_feature, carried_feature_seeds},
       {"manifest", parse_manifest, manifest_seeds},
       {"embedded", parse_embedded, embedded_seeds},
       {"pprof", read_pprof, pprof_seeds},
       {"folded", read_folded, folded_seeds},
       {"simpleperf", parse_simpleperf, simpleperf_seeds}});
  return all;
}

}  // namespace perfhost::fuzz
