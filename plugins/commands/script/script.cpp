#include <unistd.h>

#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/table_builder.hpp>

#include "count_printer.hpp"
#include "detailed_printer.hpp"
#include "engine/dump/trace_dump.hpp"
#include "engine/sources/hardware-trace/decoded_events.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "frontend/options/input_options.hpp"
#include "frontend/scripting/script_launch.hpp"
#include "frontend/scripting/walk.hpp"
#include "frontend/workflows/reading.hpp"
#include "recording_checks.hpp"
#include "sample_printer.hpp"
#include "system/machine.hpp"
#include "trace_views.hpp"

namespace perfhost::script {
namespace {

constexpr const char* fields_help =
    "What to print, or with + and - what to add and drop: comm, pid, tid,\n"
    "cpu, misc, tod, time, period, event, flags, trace, synth, addr,\n"
    "data_src, weight, ins_lat, ip, sym, symoff, dso, srcline, iregs, uregs,\n"
    "brstack, brstacksym, brstackoff, bpf-output, insnlen, insn, phys_addr,\n"
    "data_page_size, code_page_size, srccode, callindent, disasm,\n"
    "brstackinsn, brstackinsnlen, brstackdisasm, ipc, metric, or a sort key.\n"
    "TYPE is hw, sw, trace, raw, break or synth";

class Script {
 public:
  static constexpr auto arguments = "[[record|report] INSTALLED-SCRIPT] [ARGUMENT...]";
  static constexpr auto examples =
      "perfhost script -F comm,time,ip,sym\n"
      "perfhost script -s count.py";
  static constexpr bool is_everyday = true;

  static constexpr auto takes_options_of = "sort-key/1,stack-filter/1";

  void declare(Options& options) {
    Options of_printing;
    declare_printing(of_printing);
    launch_.include(options, std::move(of_printing));
    launch_.declare(options);
  }

  void declare_printing(Options& options) {
    input_.declare(options, "c SC");
    input_.declare_demangling(options);
    input_.settings.prefers_calls = true;
    options.on_value("fields,F", "[TYPE:]FIELD[,...]", fields_help,
                     [this](std::string_view list) { style_.fields.apply(list); });
    options.flag("hide-call-graph,G", style_.hide_stacks, "Print no call stacks");
    options.flag("ns", style_.nanoseconds, "Print times to the nanosecond");
    options.flag("reltime", style_.times_from_start, "Count times from the first line");
    options.flag("deltatime", style_.times_from_previous, "Count times from the line before");
    options.flag("full-source-path", style_.full_source_paths, "Print source files' whole paths");
    options.flag("show-kernel-path", shows_kernel_path_,
                 "Print the path of the kernel's ELF file, if it is known");
    options.flag("show-info,I", shows_topology_, "As --header, with the CPUs, caches and memory");
    options.flag("Latency,L", style_.shows_cpu_state,
                 "For tracepoints, print whether interrupts and preemption were off");
    options.value("max-blocks", style_.most_blocks, "N",
                  "With -F brstackinsn, print only the last N blocks of code");
    options.on_value(
        "stop-bt", "NAME[,...]", "Print no callers of these functions",
        [this](std::string_view list) { style_.last_frames.merge(query::parse_name_list(list)); });
    options.flag("debug-mode,d", checks_order_,
                 "Count the samples that are out of time order instead");
    choice_.declare(options);
    records_.declare(options);
    declare_trace_views(options, style_, input_.settings);
    options.flag("per-event-dump", writes_event_files_,
                 "Write each event's samples to RECORDING.EVENT.dump");
    options.flag("dump-raw-trace,D", dumps_, "Print the bytes and fields of every record instead");
    options.flag("dump-unsorted-raw-trace", dumps_,
                 "Another name for -D, whose dump is always in the file's order");

    dlfilter_.declare(options);
  }

  int run(const Invocation& invocation) {
    const auto& host = invocation.host;
    if (launch_.run(invocation)) return 0;
    style_.fields.require_keys(host);
    if (style_.times_from_start && style_.times_from_previous) {
      throw UsageError("--reltime and --deltatime cannot be combined");
    }
    if (dumps_ && !input_.header_only) return dump(host);
    style_.fields.addresses_are_optional = !input_.settings.itrace.empty();
    choice_.take_addresses(input_.settings.filter);
    input_.settings.counts_cycles = style_.fields.of_any_type()[ipc];
    input_.settings.stacks = !style_.hide_stacks || style_.fields.has_keys();
    input_.settings.merges_waits = false;  // Tools that read the text count its samples.
    input_.settings.other_records = true;  // Trace errors are always shown.
    // On a terminal, the samples themselves show the progress.
    input_.settings.progress = !input_.quiet && isatty(STDOUT_FILENO) == 0;
    auto recording = open(host);
    if (input_.header || input_.header_only || shows_topology_) print_header(recording);
    if (!input_.header_only) checks_order_ ? check_order(recording) : print_samples(recording);
    recording.conclude();
    return 0;
  }

 private:
  query::Recording open(const Host& host) const {
    if (frontend::is_selection(input_.path))
      return frontend::open_recording(host, input_.path, input_.force, input_.settings);
    auto input = input_.open();
    input.in_stored_order = records_.contains(perfdata::finished_round_record);
    return frontend::open_recording(host, std::move(input), input_.settings);
  }

  int dump(const Host& host) const {
    const auto warnings = dump::dump_with_traces(host, input_.open(), write_stdout);
    flush_stdout();
    for (const auto& warning : warnings) host.warn(warning);
    return 0;
  }

  void print_header(const query::Recording& recording) const {
    TableBuilder table;
    table.caption = frontend::describe_header(recording, shows_topology_);
    Printer(recording.host(), {}).print(table.build());
  }

  std::string kernel_path(const perfdata::Reader* reader) const {
    const auto& given = input_.settings.paths.kernel_image;
    if (!given.empty() || reader == nullptr) return given;
    const auto& metadata = reader->metadata();
    // A recorder that found the file lists the kernel's build id under its path.
    for (const auto& [path, id] : metadata.build_ids) {
      if (path.starts_with('/') && id == metadata.build_id_of(kernel::kernel_name)) return path;
    }
    return {};
  }

  bool is_plain(const query::Recording& recording) const {
    const auto has_common_fields = [this](const events::Event& recorded) {
      const Fields fields = style_.fields_of(recorded);
      return fields.any() && !has_details(fields, recorded);
    };
    return records_.empty() && !style_.fields.has_keys() && !writes_event_files_ &&
           !style_.times_from_start && !style_.times_from_previous && !style_.shows_cpu_state &&
           !choice_.is_given() && std::ranges::all_of(recording.events(), has_common_fields);
  }

  void print_all(query::Recording& recording, auto&& printer) const {
    const auto flush = [&] {
      printer.flush();
      flush_stdout();
    };
    CountPrinter counts(recording);
    std::optional<Walk> walk;
    if (dlfilter_.is_given()) walk.emplace(recording, dlfilter_);
    while (const auto* batch = recording.next()) {
      if (walk) {
        walk->visit(*batch, [&](const model::Batch& single) {
          printer.print(single);
          printer.flush();  // The filter may print too.
        });
      } else {
        printer.print(*batch);
      }
      counts.print(*batch);
      if (recording.description().is_stream) flush();  // A pipe may be live.
    }
    if (walk) walk->finish();
    flush();
  }

  void print_samples(query::Recording& recording) {
    warn_of_absent_fields(recording, style_);
    choice_.check(recording);
    if (shows_kernel_path_)
      style_.kernel_path = kernel_path(sources::reader_of(recording.source()));
    if (std::ranges::any_of(recording.events(), &events::Event::is_every_branch))
      recording.ask_for_details();
    if (is_plain(recording)) return print_all(recording, SamplePrinter(recording, style_));
    print_details(recording);
  }

  void print_details(query::Recording& recording) {
    const Fields fields = style_.fields.of_any_type();
    if (lists_blocks(fields)) require_all_branches(recording);
    if (fields[metric] && dlfilter_.is_given())
      throw UsageError("the field 'metric' cannot be combined with --dlfilter");
    recording.ask_for_details();
    std::optional<EventFiles> files;
    DetailedPrinter::Extras extras{records_};
    if (writes_event_files_) extras.files = &files.emplace(recording);
    if (const auto& cpus = input_.settings.filter.cpus; !cpus.empty()) {
      extras.cpus = kernel::parse_cpu_list(cpus);
    }
    if (choice_.is_given()) extras.choice = &choice_;
    if (fields[metric]) extras.metrics.emplace(recording);
    DetailedPrinter printer(recording, style_, std::move(extras));
    print_all(recording, printer);
    if (fields[ipc] && !printer.has_shown_ipc())
      recording.host().warn("no sample has the field 'ipc': record with -e intel_pt/cyc/");
    if (files && !input_.quiet && isatty(STDERR_FILENO) != 0) write_to(stderr, files->summary());
  }

  frontend::InputOptions input_;
  SampleStyle style_;
  RecordChoice records_;
  SampleChoice choice_;
  DlfilterOptions dlfilter_;
  ScriptLaunch launch_;
  bool shows_kernel_path_ = false;
  bool shows_topology_ = false;
  bool writes_event_files_ = false;
  bool dumps_ = false;
  bool checks_order_ = false;
};

}  // namespace
}  // namespace perfhost::script

PERFHOST_PLUGIN(perfhost::command<perfhost::script::Script>("script",
                                                            "Print each sample of a recording"))
